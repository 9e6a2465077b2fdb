#pragma once

#include "smemlint/host/host_facts.h"
#include "smemlint/program/source_facts.h"
#include "smemlint/report/report.h"
#include "smemlint/support/excluded_paths.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace smemlint::frontend {

/// Decides which front end reads a file. A Module is a NAME.smemlint.json.
enum class InputKind : uint8_t { Cuda, Fortran, Module };

/// How to parse one translation unit for one architecture.
struct CompileCommand {
  std::string file; ///< Absolute.
  std::string directory;
  std::vector<std::string> flags; ///< Clang's, with neither compiler, input nor architecture.
  std::string architecture = "sm_90a";
  bool hostOnly = false; ///< Read only for its calls to launch wrappers.
  InputKind kind = InputKind::Cuda;
  /// Each architecture that the build lists, with the one whose macros its code is compiled under.
  std::map<std::string, std::string> targets;
  bool builtWithClang = false;         ///< If not, the code is told that nvcc compiles it.
  std::vector<std::string> companions; ///< Of a Fortran file: the other Fortran files in sight.
  std::vector<InputError> problems;    ///< With its entry in a database. A fatal one loses it.

  SMEMLINT_FIELDS(file, directory, flags, architecture, hostOnly, kind, targets, builtWithClang,
                  companions, problems)
};

struct ParseRequest {
  CompileCommand command;
  std::string cudaPath;                       ///< A toolkit that findToolkit accepted.
  std::string cacheDirectory;                 ///< For precompiled headers; empty for none.
  std::map<std::string, std::string> buffers; ///< Text to read in place of a file's, by path.
  std::vector<std::string> instantiations;    ///< Such as `k<float, 128>`.
  std::vector<host::ExternalCall> callsFromOtherFiles;
  ExcludedPaths excluded;
  /// Asks for the IR of the device functions that other files can call, and for no kernel.
  bool asLibrary = false;
  std::function<bool(const std::string &)> wantsKernel; ///< By name; unset for all.
  /// Looks at the AST, if there is one, while it lives. May be unset.
  std::function<std::vector<Finding>(clang::ASTContext &)> inspect;
  bool keepPreamble = false; ///< The file will be parsed again: precompile its leading includes.

  /// As SMEMLINT_FIELDS, but only the members that can change a result.
  static auto fieldsOf(auto &self) {
    auto &[command, cudaPath, cacheDirectory, buffers, instantiations, calls, excluded, asLibrary,
           wantsKernel, inspect, keepPreamble] = self;
    return std::tie(command, cudaPath, buffers, instantiations, calls, excluded, asLibrary);
  }
};

struct ParsedKernel {
  KernelReport report; ///< Checked so far, if there is a symbol.
  std::string symbol;  ///< Of its function in the module; empty if it is skipped or uninstantiated.
  std::vector<symbolic::Launch> launches;
  // These three are for its Program.
  std::optional<Dim3> clusterDims;
  std::vector<uint64_t> templateArguments;
  std::vector<Limit> limits;
};

/// What every front end returns. It holds no pointer into a compiler.
struct ParsedUnit {
  std::vector<ParsedKernel> kernels;
  std::shared_ptr<llvm::Module> module; ///< Unoptimised. May be null if no kernel has a symbol.
  program::SourceFacts facts;
  std::string architecture;      ///< Set if the input names its own, which wins over the command's.
  std::vector<Finding> findings; ///< What ParseRequest::inspect found in code that compiles.
  std::vector<InputError> errors;
  std::vector<std::string> notices;      ///< For standard error, once a run each.
  std::vector<std::string> dependencies; ///< Every file that was read.
  /// The files that were read, and the folders that were listed, in the search for an includer.
  std::vector<std::string> neighbours;
  std::string includer;                 ///< The file that was parsed instead, if this one needs it.
  std::vector<std::string> absentFiles; ///< Paths where a header was looked for in vain.
  std::vector<host::ExternalCall> externalCalls;
  std::vector<std::string> openWrappers;
  std::vector<std::string> deviceFunctions; ///< The symbols of those that other files can call.
};

/// The front end for CUDA C++. Call it in a worker process: Clang may crash. A file whose kernels
/// do not compile is read as part of a neighbour that includes it, if that helps.
ParsedUnit parse(const ParseRequest &request, llvm::LLVMContext &context);

} // namespace smemlint::frontend
