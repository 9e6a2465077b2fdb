#pragma once

#include "frontend/file_system.h"

#include <clang/Frontend/CompilerInvocation.h>

namespace smemlint::frontend {

/// How much of headers/libraries.cuh is read before a file. Each includes those before it.
enum class Libraries : uint8_t { None, Standard, Groups, Algorithms };

/// The text that includes them.
std::string includeText(Libraries libraries);

/// The most that `text`, or a header of the project that it leads to, seems to include. It is only
/// a guess, for which no macro is expanded.
Libraries guessLibraries(const ParseRequest &request, llvm::StringRef text,
                         const clang::CompilerInvocation &options);

/// The folders of the user's flags that hold nothing by a name that a system folder has, and so
/// cannot change what the system's headers include.
std::set<std::string> foldersApartFromSystem(const ParseRequest &request,
                                             const clang::CompilerInvocation &options);

} // namespace smemlint::frontend
