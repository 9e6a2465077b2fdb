#pragma once

#include "fortran/source/outline.h"
#include "smemlint/frontend/parse.h"

#include <llvm/Support/Error.h>

namespace smemlint::fortran {

struct Source {
  std::string path;
  std::string text;
  Outline outline;
};

struct Project {
  std::vector<Source> sources;       ///< Each comes after the modules that it uses.
  std::vector<std::string> searched; ///< The folders and files in which those were looked for.
};

/// The request's file, the files that launch its kernels, and the modules that all these use. They
/// are looked for among the run's files, beside the file, and in the folders of `-I`.
llvm::Expected<Project> gatherSources(const frontend::ParseRequest &request);

/// The values of a flag such as `-I`, which may be joined to it or follow it.
std::vector<std::string> valuesOf(llvm::StringRef flag, const std::vector<std::string> &flags);

} // namespace smemlint::fortran
