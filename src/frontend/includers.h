#pragma once

#include "smemlint/frontend/parse.h"

namespace smemlint::frontend {

struct IncluderSearch {
  std::vector<std::string> includers;
  std::vector<std::string> sources; ///< The files and folders that the answer rests on.
};

/// The neighbours in which a file that does not compile alone can be read. Looks in the file's
/// folder, its parent, and a `src` folder in that.
IncluderSearch findIncluders(const CompileCommand &command);

} // namespace smemlint::frontend
