#pragma once

#include "smemlint/frontend/parse.h"

namespace smemlint::frontend {

/// A neighbour in which a file that does not compile alone can be read.
struct Includer {
  std::string file;
  /// Set if the neighbour does not include the file, but this other version of its kernels.
  std::string otherVersion;
};

struct IncluderSearch {
  std::vector<Includer> includers;  ///< The likeliest first.
  std::vector<std::string> sources; ///< The files and folders that the answer rests on.
};

/// Looks in the file's folder, its parent, and a `src` folder in that.
IncluderSearch findIncluders(const CompileCommand &command,
                             const std::vector<ParsedKernel> &kernels);

} // namespace smemlint::frontend
