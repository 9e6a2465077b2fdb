#pragma once

#include "prove/paths.h"
#include "prove/symbols.h"
#include "smemlint/program/slice.h"

namespace smemlint::prove {

/// Where in the kernel an instruction is given its meaning.
struct Position {
  PathId path = Paths::kRoot;
  State state;
  PathId trip = Paths::kRoot; ///< The start of the trip, in the innermost loop that is summarised.
  /// For each such loop, what a value that is made anew in each trip is a function of.
  std::vector<ExprId> rounds;
  std::vector<uint32_t> loops; ///< Indexes into Model::trips.
  /// Only the recurrences of a loop are wanted, so nothing is added to the model.
  bool probing = false;
};

/// Gives each instruction its values, and adds its accesses and barriers to the model.
class Effects {
public:
  Effects(const Graph &graph, const Slice &slice, Pool &pool, Symbols &symbols, Paths &paths,
          Model &model);

  Position at;
  std::vector<ExprId> registers;

  void apply(uint32_t id);
  ExprId read(const Operand &operand, unsigned width);
  /// A value of which only the range is known, made anew in each trip. It is the same for threads
  /// that agree on `arguments`.
  ExprId freeValue(std::vector<ExprId> arguments, Range range, Pool::Marks marks = kOnComputed);
  /// What tells apart groups of that many lanes: 1 for threads, 0 for nothing.
  std::vector<ExprId> groupOf(unsigned lanes);
  void meet(uint32_t site, PathId path, unsigned lanes);
  void refuse(const std::string &what, uint32_t site);

private:
  void compute(const Instruction &instruction);
  void computeOpaque(const Instruction &instruction);
  ExprId special(SpecialRegister which);
  void setFree(const Instruction &instruction, const std::vector<ExprId> &arguments,
               std::optional<Range> range = {});
  void exchangeLanes(const Instruction &instruction);
  void barrier(const Instruction &instruction);
  void syncWarp(const Instruction &instruction);
  void awaitCopies(const Instruction &instruction);

  void load(const Instruction &instruction);
  ExprId loadOutside(const Instruction &instruction, ExprId address, unsigned bytes);
  std::optional<ExprId> loadFromObject(const Instruction &instruction, ExprId address,
                                       unsigned bytes);
  void store(const Instruction &instruction);
  void transfer(const Instruction &instruction);
  void accessTile(const Instruction &instruction);
  void forgetLocals(const Roots &roots);
  Access *addAccess(const Instruction &instruction, size_t operand, ExprId bytes, bool writes);

  const Graph &graph_;
  const Program &program_;
  const Slice &slice_;
  Pool &pool_;
  Symbols &symbols_;
  Paths &paths_;
  Model &model_;
  uint32_t current_ = 0;
  uint64_t freeValues_ = 0;
  Roots written_;               ///< By any instruction.
  bool writesAnywhere_ = false; ///< Through a pointer that is of no known origin.
  uint64_t computedArrays_ = 0; ///< As Roots::shared: those that hold more than copies of input.
};

} // namespace smemlint::prove
