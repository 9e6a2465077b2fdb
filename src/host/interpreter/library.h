#pragma once

#include <string_view>

namespace smemlint::host {

/// Whether this function of the CUDA runtime launches a kernel or sets its attributes.
inline bool configuresLaunch(std::string_view name) {
  return name.starts_with("cudaLaunchKernel") || name == "cudaLaunchCooperativeKernel" ||
         name == "cudaFuncSetAttribute";
}

} // namespace smemlint::host
