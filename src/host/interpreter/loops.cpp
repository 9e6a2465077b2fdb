#include "host/interpreter/interpreter.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {
namespace {

using program::Op;

/// How long a loop runs trip by trip, before one trip on unknown values stands for the rest.
struct TripLimits {
  unsigned trips;
  unsigned forks; ///< Trips after which it may or may not have ended.
  uint64_t steps;
};
constexpr TripLimits kLaunchingLoop{24, 2, 20000};
constexpr TripLimits kPlainLoop{40, 1, 800};
/// A loop that doubles or halves ends within these trips for any value that a scenario has.
constexpr TripLimits kScalingLoop{66, 22, 4000};
constexpr unsigned kMaxSummaryPasses = 4;

bool anyNode(const Node *node, llvm::function_ref<bool(const Node &)> matches) {
  return node != nullptr && (matches(*node) || llvm::any_of(node->children, [&](const Node *child) {
                               return anyNode(child, matches);
                             }));
}

bool reads(const Node *tree, int64_t slot) {
  return anyNode(
      tree, [&](const Node &node) { return node.kind == Node::Kind::Local && node.value == slot; });
}

/// Whether a loop scales the variable that it tests (`p *= 2`), or tests a shift by it (`1 << n`).
bool scales(const Node &loop) {
  const Node *test =
      loop.children[0] != nullptr ? loop.children[0] : loop.children[1]->children.back();
  return anyNode(loop.children[1], [&](const Node &store) {
    if (store.kind != Node::Kind::Store || store.children[0]->kind != Node::Kind::Local ||
        !reads(test, store.children[0]->value)) {
      return false;
    }
    const int64_t slot = store.children[0]->value;
    const auto scalesSlot = [&](const Node &node) {
      const bool shifts = node.op >= Op::Shl && node.op <= Op::AShr;
      return (shifts || (node.op >= Op::Mul && node.op <= Op::SDiv)) && reads(&node, slot);
    };
    const auto shiftsBySlot = [&](const Node &node) {
      return node.op >= Op::Shl && node.op <= Op::AShr && reads(node.children[1], slot);
    };
    return anyNode(store.children[1], scalesSlot) || anyNode(test, shiftsBySlot);
  });
}

} // namespace

void Interpreter::runTrip(const Node &loop) {
  evaluate(loop.children[0]);
  evaluate(loop.children[1]);
}

void Interpreter::evaluateLoop(const Node &loop) {
  const bool launching = leadsToLaunch(&loop);
  const bool scaling =
      !launching && scales(loop) &&
      !anyNode(loop.children[1], [](const Node &node) { return node.kind == Kind::Loop; });
  const TripLimits limits = launching ? kLaunchingLoop : scaling ? kScalingLoop : kPlainLoop;
  const uint64_t start = steps_;
  unsigned forks = 0;
  for (unsigned trip = 1;; ++trip) {
    const size_t waiting = frames_.back().jumps.size();
    const Heap before = path_.heap;
    runTrip(loop);
    if (!path_.live) {
      return;
    }
    forks += frames_.back().jumps.size() > waiting ? 1 : 0;
    if (scaling && forks == limits.forks) {
      jump(loop.value, std::exchange(path_, {}));
      return;
    }
    if (forks == limits.forks || trip == limits.trips || steps_ - start > limits.steps) {
      summariseLoop(loop, before);
      return;
    }
  }
}

/// Makes unknown all that a trip can change, and then runs one trip for all that remain.
void Interpreter::summariseLoop(const Node &loop, const Heap &beforeLastTrip) {
  const llvm::SaveAndRestore inexact(summarising_, true);
  ++summaries_;
  auto &jumps = frames_.back().jumps;
  const size_t waiting = jumps.size();
  const TermId newest = terms_.next();
  ChangedPlaces changed;
  Path entry = std::move(path_);
  memory_.widen(entry.heap, beforeLastTrip, newest, changed);
  for (unsigned pass = 1;; ++pass) {
    path_ = entry;
    runTrip(loop);
    if (!path_.live || !memory_.widen(entry.heap, path_.heap, newest, changed) ||
        pass == kMaxSummaryPasses) {
      break;
    }
    jumps.resize(std::min(waiting, jumps.size()));
  }
  // The paths that would go round again end at the loop's exit in time, whatever its test says.
  for (auto &[label, path] : llvm::drop_begin(jumps, std::min(waiting, jumps.size()))) {
    if (label == loop.value && path_.live) {
      path.weight += path_.weight;
      path.guards = entry.guards;
      break;
    }
  }
  path_ = {};
}

} // namespace smemlint::host
