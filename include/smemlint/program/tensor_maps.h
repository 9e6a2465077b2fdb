#pragma once

#include "smemlint/program/program.h"

namespace smemlint::program {

/// A `CUtensorMap` in a parameter or a device variable, or a pointer to one in a parameter.
struct TensorMapSlot {
  uint32_t object = 0;
  uint32_t offset = 0;
  bool pointer = false;
  std::string path; ///< As the user would write it: `params.maps[1]`.
};

std::vector<TensorMapSlot> findTensorMaps(const Program &program);

} // namespace smemlint::program
