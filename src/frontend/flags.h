#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

namespace smemlint::frontend {

/// The part of a command line that changes what the code means.
struct Flags {
  enum class Language : uint8_t { ByExtension, Cuda, Hip, Other };
  std::vector<std::string> clang;             ///< With absolute paths.
  std::map<std::string, std::string> targets; ///< As in CompileCommand.
  std::string architecture;                   ///< The newest of those, if there is any.
  std::string amdTarget;                      ///< Such as `gfx90a`.
  Language language = Language::ByExtension;
  std::vector<std::string> unknown;           ///< Options of neither nvcc nor Clang.
  std::vector<std::string> missingModuleMaps; ///< Response files that CMake writes as it builds.
};

/// nvcc's syntax also takes the options of Clang and GCC, which it hands on to them.
enum class Syntax : uint8_t { Nvcc, Gcc };

/// Reads a compiler's options, with their response files. Input files are left out.
llvm::Expected<Flags> translateFlags(llvm::ArrayRef<std::string> arguments,
                                     const std::string &directory, Syntax syntax = Syntax::Nvcc);

/// The flags that nvcc takes from NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, around `arguments`.
/// `assignments` such as `NAME=value` win over the environment.
std::vector<std::string> withNvccEnvironment(llvm::ArrayRef<std::string> arguments,
                                             llvm::ArrayRef<std::string> assignments = {});

/// Splits a command line as a shell would, but expands nothing.
std::vector<std::string> splitCommandLine(llvm::StringRef text);

/// `sm_90a` for `sm_90a`, `compute_90a` or `90a`.
llvm::Expected<std::string> parseArchitecture(llvm::StringRef name);

/// 90 for `sm_90a`.
unsigned architectureNumber(llvm::StringRef architecture);

} // namespace smemlint::frontend
