#pragma once

#include "frontend/device_code.h"
#include "frontend/finished_parse.h"

namespace smemlint::frontend {

/// Lists the device functions that other files can call. If the request asks for a library, also
/// generates the unit's module for those that have no error in them.
void readDeviceLibrary(const FinishedParse &parse, llvm::ArrayRef<clang::FunctionDecl *> functions,
                       DeviceCode &code, ParsedUnit &unit);

} // namespace smemlint::frontend
