#pragma once

#include "checks/fault.h"

#include <optional>
#include <string>
#include <vector>

/// Candidate repairs. Each gives the code the meaning that its text suggests, and none is offered
/// before the result has been analysed.
namespace smemlint::checks::repairs {

/// Makes the fault's update atomic, and the others that race on its array. The title has the call.
std::optional<Fix> makeAtomic(const Kernel &kernel, const Fault &fault);
/// Whether one `if (a > x) x = a;` or its like holds both accesses of a race.
bool racesWithinExtremum(const Kernel &kernel, const execute::Race &race);

/// Puts `barrier` between the read and the store of each statement that races with itself.
std::vector<Fix> splitStores(const Kernel &kernel, const Fault &fault, const std::string &barrier);
/// Turns `if (c) { a; __syncthreads(); b; }` into two branches with the barrier between them.
std::optional<Fix> liftBarrier(const Kernel &kernel, const Fault &fault);
/// Waits for all of a thread's `cp.async`, unless there is a wait that is merely too weak.
std::vector<Fix> waitForCopies(const Kernel &kernel, const execute::Race &race);

/// Makes a static array large enough for the stores that overrun it.
std::vector<Fix> growArray(const Kernel &kernel, const Fault &fault);
/// Clears a variable that the kernel only ever adds to.
std::optional<Fix> clearAccumulator(const Kernel &kernel, const Fault &fault);
/// Takes `__shared__` from a variable that every thread sets once, to a value of its own.
std::optional<Fix> makePrivate(const Kernel &kernel, const Fault &fault);

/// Gives a launch the dynamic size that its kernel needs, in the host's own names.
std::vector<Fix> resizeLaunch(const Kernel &kernel, const Fault &fault, uint64_t neededBytes);
/// Takes `static` from the variable that holds a launch's size, which keeps the first call's value.
std::optional<Fix> unfreezeSize(const Kernel &kernel, const symbolic::Launch &launch);
/// Raises the kernel's limit on dynamic bytes to the launch's size.
std::optional<Fix> optIn(const Kernel &kernel, const symbolic::Launch &launch);

/// Whether the run rests on values that were chosen, so that a size which suits it is only a guess.
inline bool restsOnChoices(const Fault &fault) {
  return fault.observation->assumed || fault.dataIndexed || !fault.scenario().values.empty();
}

inline void offer(Fault &fault, const std::vector<Fix> &fixes) {
  fault.finding.fixes.insert(fault.finding.fixes.end(), fixes.begin(), fixes.end());
}

inline void offer(Fault &fault, const std::optional<Fix> &fix) {
  if (fix) {
    fault.finding.fixes.push_back(*fix);
  }
}

} // namespace smemlint::checks::repairs
