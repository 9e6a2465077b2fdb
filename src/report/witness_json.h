#pragma once

#include "smemlint/report/witness.h"

#include <llvm/Support/JSON.h>

namespace smemlint::report {

/// Reads what writeWitness wrote, but for `places`. If it returns false, it has told `path` why.
bool readWitness(const llvm::json::Value &value, Witness &witness, llvm::json::Path path);

} // namespace smemlint::report
