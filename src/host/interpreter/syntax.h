#pragma once

#include "host/interpreter/host_code.h"

namespace smemlint::host {

/// Whether a statement ends in a jump or stops the program.
bool leaves(const Node *node);

bool leadsToLaunch(const Node *node);

/// Whether a loop can end only from within its body, as `while (true)`.
bool lacksTest(const Node &loop);

/// The store by which each trip of a loop doubles or halves the local that it tests, or steps the
/// one that it shifts by (`1 << n`). Null if there is none.
const Node *scalingStore(const Node &loop);

} // namespace smemlint::host
