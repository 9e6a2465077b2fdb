#pragma once

#include "host/interpreter/numbers.h"

namespace smemlint::host {

/// The value of a member of `cudaDeviceProp`, where the architecture (90 for sm_90) fixes it.
std::optional<int64_t> deviceProperty(std::string_view path, unsigned architecture);

/// The member of `cudaDeviceProp` that a `cudaDeviceAttr` asks for; empty for others.
std::string_view propertyOfAttribute(int64_t attribute);

/// A new unknown. Programs keep their own copies of device properties, which only a name tells.
TermId unknownByName(Numbers &numbers, Terms &terms, std::string_view name, const Type &type,
                     Source source);

/// The architecture in the unit of a number that it is compared with: 9, 90 or 900.
int64_t capabilityInUnitOf(int64_t bound, unsigned architecture);

} // namespace smemlint::host
