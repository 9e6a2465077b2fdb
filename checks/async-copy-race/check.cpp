#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/races.h"
#include "checks/repairs/repairs.h"
#include "checks/spelling.h"

namespace smemlint::checks::async_copy_race {
namespace {

using program::Op;

/// How to speak of one kind of asynchronous operation.
struct Wording {
  std::string name;
  std::string remedy;
};

Wording wordingOf(const Kernel &kernel, const execute::Access &access) {
  const program::Instruction &instruction = kernel.program.instructions[access.instruction];
  const std::string onMBarrier = "wait first for the phase of the mbarrier that it completes on";
  switch (instruction.op) {
  case Op::AsyncCopy:
    return {"asynchronous copy",
            "wait for the copy first; __pipeline_wait_prior and cp.async.wait_group cover only the "
            "calling thread's copies, so a barrier must follow before other threads use them"};
  case Op::AsyncRead:
    if (static_cast<program::Queue>(instruction.detail) == program::Queue::TensorCore) {
      return {"tcgen05 operation",
              "follow it with tcgen05.commit, and wait first for the phase of that mbarrier"};
    }
    return {"wgmma",
            "wait for it first with wgmma.wait_group, and then synchronise with the other warps"};
  case Op::BulkCopy:
    if (static_cast<program::BulkKind>(instruction.detail) == program::BulkKind::Small) {
      return {"asynchronous store", onMBarrier};
    }
    return {"bulk copy",
            instruction.operands[3].kind == program::Operand::Kind::Undefined
                ? "wait for it first with cp.async.bulk.wait_group.read, and then pass a barrier"
                : onMBarrier};
  default:
    return {"signal to an mbarrier", onMBarrier};
  }
}

std::string nameOf(const Kernel &kernel, const execute::Access &access) {
  return wordingOf(kernel, access).name;
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *race = std::get_if<execute::Race>(&observation.event);
  if (race == nullptr || !isAsynchronous(*race)) {
    return std::nullopt;
  }
  const execute::Access &earlier = race->earlier;
  const std::string trip = race->loop == kNone ? "" : ", in an earlier trip of the loop";
  Fault fault = faultAt(kernel, observation, race->later, spellAccess(kernel, race->later));
  fault.threads.push_back(earlier.thread.index);
  if (race->missingProxyFence) {
    fault.finding.message += ", but no proxy fence makes the store of " +
                             spell(kernel, earlier.thread) + " visible to the " +
                             nameOf(kernel, race->later);
    fault.noteAccess(kernel, earlier, "accessed here without the asynchronous proxy" + trip);
    return fault;
  }
  const bool reads = earlier.kind == execute::Access::Kind::Read;
  fault.finding.message += " while the " + nameOf(kernel, earlier) + " of " +
                           spell(kernel, earlier.thread) + " may still " +
                           (reads ? "read" : "write") + " it";
  if (race->beyondBytes != 0) {
    fault.finding.message += "; its mbarrier expects only " + std::to_string(race->beyondBytes) +
                             " bytes, which earlier copies bring";
  }
  fault.noteAccess(kernel, earlier,
                   "the " + nameOf(kernel, earlier) + " starts here" + trip +
                       ", and no wait for it is ordered before the access");
  fault.weight = race->later.async ? 0 : 1;
  return fault;
}

bool explains(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  if (const auto *other = effect.event<execute::Race>()) {
    // A proxy fence orders no threads.
    const execute::Race &race = *cause.event<execute::Race>();
    return !race.missingProxyFence && betweenSameLines(kernel, race, *other);
  }
  return readsAheadOfRace(kernel, cause, effect);
}

/// One wait covers the copies into several arrays.
bool sameFault(const Kernel &kernel, const Fault &a, const Fault &b) {
  return a.event<execute::Race>()->missingProxyFence ==
             b.event<execute::Race>()->missingProxyFence &&
         oneBarrierFixes(kernel, a, b);
}

std::string remedy(const Kernel &kernel, const execute::Race &race) {
  if (race.missingProxyFence) {
    return "let the storing threads execute fence.proxy.async after their stores, before the "
           "barrier";
  }
  if (race.beyondBytes != 0) {
    return "expect the sum of the sizes of the copies that signal this phase";
  }
  return wordingOf(kernel, race.earlier).remedy;
}

void advise(const Kernel &kernel, Fault &fault) {
  const execute::Race &race = *fault.event<execute::Race>();
  fault.help({}, remedy(kernel, race));
  repairs::offer(fault, repairs::waitForCopies(kernel, race));
  drawTimeline(kernel, fault);
}

} // namespace

Check define() {
  return {.observe = observe, .explains = explains, .sameFault = sameFault, .advise = advise};
}

} // namespace smemlint::checks::async_copy_race
