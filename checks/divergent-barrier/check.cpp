#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/races.h"
#include "checks/repairs/repairs.h"
#include "checks/spelling.h"
#include "smemlint/support/names.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace smemlint::checks::divergent_barrier {
namespace {

using execute::Divergence;

/// "this barrier", unless the user wrote a call that does not look like one.
std::string spellBarrier(const program::Site &site) {
  const auto user = std::ranges::find(site.frames, false, &program::Site::Frame::library);
  if (user == site.frames.begin() || user == site.frames.end()) {
    return "this barrier";
  }
  const llvm::StringRef callee = withoutTemplateArguments(std::prev(user)->function);
  const bool isBarrier = callee.empty() || callee.starts_with("__") || callee.ends_with("sync") ||
                         callee.contains("wait") || callee.contains("barrier");
  return isBarrier ? "this barrier" : "the barrier inside " + callee.str();
}

std::string spellAbsent(const Kernel &kernel, const Divergence &event) {
  return event.absent ? spell(kernel, *event.absent) : "another thread";
}

/// The threads part, but the kernel often works all the same.
bool isParting(const Divergence &event) {
  return event.kind == Divergence::Kind::Skipped || event.kind == Divergence::Kind::OtherBarrier ||
         event.kind == Divergence::Kind::MissingLanes;
}

std::string whyNoEnd(const Divergence &event) {
  if (!event.bytes) {
    return "the barrier never gets all the arrivals or bytes that it expects";
  }
  return "the mbarrier expects " + std::to_string(event.bytes->expected) +
         " bytes in a phase, but copies bring " + std::to_string(event.bytes->arrived);
}

std::string describe(const Kernel &kernel, const Divergence &event, const program::Site &site) {
  const std::string thread = spell(kernel, event.waiting);
  const std::string absent = spellAbsent(kernel, event);
  const std::string waits = thread + " waits at " + spellBarrier(site);
  switch (event.kind) {
  case Divergence::Kind::Skipped:
    return waits + ", but " + absent + " never reaches it";
  case Divergence::Kind::OtherBarrier:
    return waits + " while " + absent + " waits at another";
  case Divergence::Kind::MissingLanes:
    return waits + " with the mask 0x" + llvm::utohexstr(event.operand, /*LowerCase=*/true) +
           ", but " + absent + " of that mask never comes";
  case Divergence::Kind::BadId:
    return thread + " uses barrier " + std::to_string(event.operand) +
           ", but a block has only barriers 0 to 15";
  case Divergence::Kind::BadCount:
    return thread + " gives " + spellBarrier(site) + " a count of " +
           std::to_string(event.operand) + " threads, which is no positive multiple of 32";
  case Divergence::Kind::NeverCompletes:
    break;
  }
  return thread + " waits here forever: " + whyNoEnd(event);
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<Divergence>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  const auto &instructions = kernel.program.instructions;
  const uint32_t site =
      event->instruction < instructions.size() ? instructions[event->instruction].site : 0;
  Fault fault = faultAt(kernel, observation, site, event->waiting,
                        describe(kernel, *event, kernel.program.sites[site]));
  fault.instruction = event->instruction;
  // A bad operand is the cause of the deadlock that may follow it.
  fault.weight = isParting(*event) || event->kind == Divergence::Kind::NeverCompletes ? 0 : 1;
  fault.mayNotEnd = event->kind != Divergence::Kind::Skipped;
  if (isParting(*event)) {
    fault.soften();
  }
  if (event->absent) {
    fault.threads.push_back(event->absent->index);
  }
  if (event->otherInstruction != kNone) {
    fault.note(kernel.placeOf(event->otherInstruction), spellAbsent(kernel, *event) + " waits here",
               Role::Access);
    fault.noteCallers(kernel, instructions[event->otherInstruction].site);
  }
  if (event->branchSite != kNone) {
    const SourceLocation &branch = kernel.placeOfSite(event->branchSite);
    fault.note(branch, spell(kernel, event->waiting) + " and " + spellAbsent(kernel, *event) +
                           " go different ways at this condition");
    if (isParting(*event) && branch.file == fault.finding.location.file &&
        branch.line != fault.finding.location.line) {
      fault.finding.message += "; the two part at line " + std::to_string(branch.line);
    }
  }
  return fault;
}

/// The barrier fails to order what it stands between, and absent threads fail to store.
bool explains(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  if (!sameLaunch(cause, effect)) {
    return false;
  }
  const Divergence &event = *cause.event<Divergence>();
  if (const auto *race = effect.event<execute::Race>()) {
    return separates(kernel, event.instruction, *race) ||
           (event.otherInstruction != kNone && separates(kernel, event.otherInstruction, *race));
  }
  return effect.event<execute::UninitializedRead>() != nullptr &&
         effect.instruction > event.instruction;
}

/// One condition that splits the block, or one deadlock, is one fault however many barriers wait.
bool sameFault(const Kernel &kernel, const Fault &a, const Fault &b) {
  const Divergence &first = *a.event<Divergence>();
  const Divergence &second = *b.event<Divergence>();
  if (!isParting(first) && !isParting(second) &&
      (first.kind == Divergence::Kind::NeverCompletes ||
       second.kind == Divergence::Kind::NeverCompletes)) {
    return sameLaunch(a, b);
  }
  return first.otherInstruction == second.instruction ||
         second.otherInstruction == first.instruction ||
         (first.branchSite != kNone && second.branchSite != kNone &&
          sameLine(kernel.placeOfSite(first.branchSite), kernel.placeOfSite(second.branchSite)));
}

void advise(const Kernel &kernel, Fault &fault) {
  const Divergence &event = *fault.event<Divergence>();
  if (isParting(event) || event.kind == Divergence::Kind::NeverCompletes) {
    drawTimeline(kernel, fault);
    repairs::offer(fault, repairs::liftBarrier(kernel, fault));
  }
  if (event.kind == Divergence::Kind::BadId) {
    fault.help({}, "use a barrier from 0 to 15, or an mbarrier if the block needs more");
  } else if (event.kind == Divergence::Kind::BadCount) {
    fault.help({}, "count 32 threads for each warp that takes part, and let all its lanes arrive");
  } else if (event.kind == Divergence::Kind::MissingLanes) {
    fault.help({}, "give it the mask of the lanes that get here, from __ballot_sync before they "
                   "part, or move it to where all of them do");
  } else if (event.bytes) {
    fault.help({}, "expect the sum of the sizes of the copies that signal this phase");
  } else if (event.kind == Divergence::Kind::NeverCompletes) {
    fault.help({}, "make the barrier's count match the threads and bytes that arrive at it");
  } else if (event.branchSite == kNone) {
    fault.help({}, "move the barrier to a place that all the threads that it waits for reach");
  } else {
    fault.help(kernel.placeOfSite(event.branchSite),
               "make this condition the same for all threads that the barrier waits for, or move "
               "the barrier out of the code that it controls");
  }
}

} // namespace

Check define() {
  return {.observe = observe, .explains = explains, .sameFault = sameFault, .advise = advise};
}

} // namespace smemlint::checks::divergent_barrier
