#pragma once

#include "prove/questions.h"

namespace smemlint::prove {

/// Tells an index from data that the source bounds from one that has to be trusted.
class LoadedIndexes {
public:
  LoadedIndexes(const Terms &terms, Questions &questions)
      : terms_(terms), pool_(terms.pool), questions_(questions) {}

  /// It comes from input data, with nothing counted or searched for in between.
  [[nodiscard]] bool restsOnInputAlone(ExprId id) const {
    return (pool_.marks(id) & (kOnInputData | kOnComputed)) == kOnInputData;
  }
  /// A plain store at an index that its thread loads, as in a permutation.
  [[nodiscard]] bool scatters(const Access &access) const;
  /// For the inputs of the last model: whether only its type keeps the data from taking the access
  /// anywhere.
  bool areUnbounded(const Access &access, ExprId formula);
  /// They are not negative.
  ExprId areNatural(const Access &access);
  /// Those that nothing bounds leave each thread in a row of its own.
  ExprId keepToRows(const Access &access);

private:
  [[nodiscard]] std::vector<ExprId> loadsIn(ExprId address) const;
  /// A loaded value as it is, or widened.
  [[nodiscard]] bool isDatum(ExprId atom) const;

  const Terms &terms_;
  Pool &pool_;
  Questions &questions_;
};

} // namespace smemlint::prove
