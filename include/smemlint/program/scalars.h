#pragma once

#include "smemlint/program/program.h"

namespace smemlint::program {

/// A scalar of a parameter or of a variable.
struct Scalar {
  std::string name;           ///< `n`, `params.rows`
  const Type *type = nullptr; ///< Null where it is not known.
};

Scalar scalarAt(const Program &program, uint32_t object, uint64_t offset);

} // namespace smemlint::program
