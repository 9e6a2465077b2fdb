#pragma once

#include "checks/fault.h"

#include <string>

namespace smemlint::checks {

/// Both threads change the cell with a plain read-modify-write.
bool losesUpdate(const execute::Race &race);
/// An asynchronous operation is still in flight, or is not fenced from an earlier store.
bool isAsynchronous(const execute::Race &race);

/// A fault at the later access that names both threads and notes the earlier access.
Fault raceFault(const Kernel &kernel, const verdict::Observation &observation,
                const execute::Race &race, const std::string &missingOrder);

bool betweenSameLines(const Kernel &kernel, const execute::Race &a, const execute::Race &b);
/// Whether an access is on the line of a finding, or of one that takes part in it.
bool namesAccess(const Kernel &kernel, const Finding &finding, const execute::Access &access);
/// Whether a barrier at this instruction lies between the two accesses.
bool separates(const Kernel &kernel, uint32_t instruction, const execute::Race &race);
/// Whether both faults are races, and one place lies between the accesses of each.
bool oneBarrierFixes(const Kernel &kernel, const Fault &a, const Fault &b);
/// Whether both faults are races, on different lines and with a barrier of the block between them.
bool inDifferentPhases(const Kernel &kernel, const Fault &a, const Fault &b);
/// Whether `effect` is a read that finds its cell unwritten because it ran ahead in a race.
bool readsAheadOfRace(const Kernel &kernel, const Fault &cause, const Fault &effect);

/// Says where `barrier`, such as `__syncthreads()`, belongs, offers it at those places and draws
/// it.
void adviseBarrier(const Kernel &kernel, Fault &fault, uint32_t earlierSite, uint32_t laterSite,
                   uint32_t loop, const std::string &barrier);
/// The same for a race, or other advice where no barrier can come between its accesses.
void adviseOnRace(const Kernel &kernel, Fault &fault, const std::string &barrier);

} // namespace smemlint::checks
