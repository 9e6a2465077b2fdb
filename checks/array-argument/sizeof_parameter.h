#pragma once

#include "checks/check.h"

namespace smemlint::checks::array_argument {

/// Finds a call that hands a shared array to a function which takes `sizeof` of the parameter.
std::vector<Finding> findSizeofParameter(const AstScope &scope, const clang::Stmt &statement);

} // namespace smemlint::checks::array_argument
