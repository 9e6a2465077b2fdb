#pragma once

#include "host/interpreter/host_code.h"
#include "smemlint/host/host_facts.h"

namespace smemlint::host {

/// Describes the launch of a kernel that another file defines, as a call to it with its constants.
ExternalCall exportLaunch(std::string symbol, const Launch &launch);

/// The launch that exportLaunch described, for a kernel with these parameters.
Launch importLaunch(const ExternalCall &call, const std::vector<Parameter> &parameters);

/// A few distinct calls of each function. The last keeps only the values that all further ones
/// share.
std::vector<ExternalCall> distinctCalls(const std::vector<ExternalCall> &calls);

} // namespace smemlint::host
