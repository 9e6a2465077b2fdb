#pragma once

#include "smemlint/host/host_facts.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace smemlint::host {

/// Host code may choose a kernel by the GPU's compute capability. Gives the kernels that opt in to
/// more shared memory, and that the analysed GPU never launches, the launches of the GPU that they
/// are meant for. `factsOn` follows the host code on one capability, such as 86.
void addLaunchesOnOtherDevices(HostFacts &facts, llvm::function_ref<HostFacts(unsigned)> factsOn);

} // namespace smemlint::host
