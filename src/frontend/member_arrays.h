#pragma once

#include "frontend/device_code.h"

namespace smemlint::frontend {

/// Has CodeGen annotate each use, among `parts`, of an array that another member follows in one of
/// the user's structs. The IR would not show that a pointer came from a struct's first member.
void annotateMemberArrays(const DeclSet &parts);

} // namespace smemlint::frontend
