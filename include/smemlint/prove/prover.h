#pragma once

#include "smemlint/execute/oracle.h"
#include "smemlint/program/slice.h"
#include "smemlint/symbolic/condition.h"
#include "smemlint/symbolic/scenario.h"

#include <memory>
#include <set>

namespace smemlint::prove {

enum class Claim : uint8_t { Capacity, Bounds, Alignment, Barrier, Race };

/// Inputs for a run.
struct Example {
  std::vector<int64_t> values; ///< As Scenario::values.
  Dim3 blockIndex = kOrigin;
  execute::Recording given;
};

/// A claim that could not be proved.
struct Doubt {
  /// What data it takes to break it.
  enum class Data : uint8_t {
    Any,
    BoundedIndex,  ///< An index within the source's own bounds.
    UnboundedSize, ///< A count or a length that nothing bounds.
  };
  Claim claim = Claim::Bounds;
  uint32_t site = 0;
  /// Only a candidate, as the model may allow more than the kernel does. Unset if the solver gave
  /// up.
  std::optional<Example> counterexample;
  Data data = Data::Any;
};

/// What a proof takes for granted of indexes from data that the source does not bound.
struct Trust {
  enum class Kind : uint8_t { InBounds, Distinct, OwnRow };
  Kind kind = Kind::InBounds;
  uint32_t instruction = 0;
  uint32_t object = 0;

  auto operator<=>(const Trust &) const = default;
};

/// Proves one launch of a kernel free of overruns, misalignment, excess of capacity, divergent
/// barriers and races, for every input that the host's guards admit.
class Prover {
public:
  struct Options {
    std::string architecture;
    unsigned effort = 1;
    uint64_t budget = 0; ///< In the solver's resources.
    /// By instruction: the accesses that nothing is claimed of. May be empty.
    std::vector<bool> exempt;
    /// The arguments that counterexamples should stay close to, beside the scenario's values.
    std::map<execute::ParameterSlot, uint64_t> arguments;
  };

  /// The block of an inferred scenario is taken as it is.
  Prover(const program::Graph &graph, const program::Slice &slice,
         const symbolic::Scenario &scenario, Options options);
  Prover(const Prover &) = delete;
  Prover &operator=(const Prover &) = delete;
  ~Prover();

  /// What rules out a proof whatever the solver says; empty if nothing does.
  [[nodiscard]] const std::string &obstacle() const;
  /// The first claim that does not hold under the conditions so far. Nothing once all do.
  std::optional<Doubt> next();
  /// Returns false if the condition cannot be stated.
  bool assume(const symbolic::Condition &condition);
  /// These two are for the last doubt: it is left unproved, or the data is trusted not to cause it.
  void skip();
  void trustData();
  [[nodiscard]] const std::set<Trust> &trusted() const;
  [[nodiscard]] uint64_t spent() const;

  /// Ordinary inputs that meet the guards, the assertions and the conditions.
  std::optional<Example> example();
  struct Reach {
    std::optional<Example> example;
    bool impossible = false;
  };
  /// Inputs that lead to a block.
  Reach reach(uint32_t block);
  /// Inputs for which a guard keeps a store from a cell that is then read.
  std::vector<Example> findSkippedStores(size_t most);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace smemlint::prove
