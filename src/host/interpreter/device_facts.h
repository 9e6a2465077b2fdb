#pragma once

#include "host/interpreter/terms.h"

#include <llvm/ADT/StringMap.h>

namespace smemlint::host {

/// What the runtime may answer about a device of one architecture (90 for sm_90).
class DeviceFacts {
public:
  DeviceFacts(Terms &terms, unsigned architecture);

  /// A member of `cudaDeviceProp`, or kNothing where nothing is known of it.
  [[nodiscard]] TermId property(std::string_view member) const {
    return properties_.lookup(member);
  }
  /// The same for a `cudaDeviceAttr`.
  [[nodiscard]] TermId attribute(int64_t attribute) const { return attributes_.lookup(attribute); }
  /// A block that the runtime chooses for a kernel. A limit of 0 is none.
  TermId blockSize(TermId limit);
  TermId chosen(int64_t min, int64_t max, int64_t multipleOf = 1, std::string_view name = {});

private:
  Terms &terms_;
  llvm::StringMap<TermId> properties_;
  llvm::DenseMap<int64_t, TermId> attributes_;
};

} // namespace smemlint::host
