#pragma once

#include "host/interpreter/path.h"

namespace smemlint::host {

/// A value or a guard with more terms than this says little, and would slow every query.
inline constexpr size_t kMaxTerms = 1500;

/// The size of a term, counted to just beyond kMaxTerms, and the unknowns that were met.
struct Extent {
  size_t terms = 0;
  std::vector<TermId> unknowns;
};
Extent measure(const Terms &terms, TermId root);

/// Simplifies terms by the guards of a path: in `case 256:` the value is a constant. What results
/// holds only integers, and 0 or 1 for a pointer.
class Facts {
public:
  Facts(Terms &terms, std::span<const Path::Guard> guards);

  TermId simplify(TermId id);
  /// The guards that still say something, each with one condition.
  std::vector<Path::Guard> guards();

private:
  void assume(TermId condition, const clang::Stmt *place);
  bool define(TermId unknown, TermId value);
  TermId simplifyOperands(TermId id);
  TermId simplifyGuard(TermId guard);
  bool computesWithAddress(const Term &term);

  Terms &terms_;
  std::vector<Path::Guard> guards_;
  llvm::DenseMap<TermId, TermId> facts_;
  llvm::DenseMap<TermId, TermId> simplified_;
};

} // namespace smemlint::host
