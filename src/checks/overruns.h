#pragma once

#include "checks/fault.h"

#include <string>

namespace smemlint::checks {

/// Who is to blame for an access that is out of bounds.
enum class Blame : uint8_t { Launch, Call, Access };

/// The observation's event if it is an overrun with this blame; else null.
const execute::OutOfBounds *overrunBlamedOn(Blame blame, const Kernel &kernel,
                                            const verdict::Observation &observation);

/// "thread (40,0,0) writes cells[40], past the end of 'double cells[40]'".
std::string describeOverrun(const Kernel &kernel, const execute::OutOfBounds &overrun);

/// Whether `effect` only happens because an access strays from its array or its row.
bool followsFromOverrun(const Kernel &kernel, const Fault &cause, const Fault &effect);

/// A fault at the launch, which gives fewer bytes than the kernel touches.
Fault launchSizeFault(const Kernel &kernel, const verdict::Observation &observation,
                      const std::string &given);
/// Says what size the launch needs, and offers expressions for it.
void adviseLaunchSize(const Kernel &kernel, Fault &fault);

} // namespace smemlint::checks
