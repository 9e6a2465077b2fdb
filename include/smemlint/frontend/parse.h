#pragma once

#include "smemlint/host/host_facts.h"
#include "smemlint/program/program.h"
#include "smemlint/report/report.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smemlint::frontend {

/// How to parse one translation unit for one architecture.
struct CompileCommand {
  std::string file; ///< Absolute.
  std::string directory;
  std::vector<std::string> flags; ///< Clang's, with neither compiler, input nor architecture.
  std::string architecture = "sm_90a";
  bool hostOnly = false; ///< Read only for its calls to launch wrappers.

  SMEMLINT_FIELDS(file, directory, flags, architecture, hostOnly)
};

struct ParseRequest {
  CompileCommand command;
  std::string cudaPath;                       ///< A toolkit that findToolkit accepted.
  std::string cacheDirectory;                 ///< For precompiled headers; empty for none.
  std::map<std::string, std::string> buffers; ///< Text to read in place of a file's, by path.
  std::vector<std::string> instantiations;    ///< Such as `k<float, 128>`.
  std::vector<host::ExternalCall> callsFromOtherFiles;
  std::function<bool(const std::string &)> wantsKernel; ///< By name; unset for all.
  bool keepPreamble = false; ///< The file will be parsed again: precompile its leading includes.

  /// As SMEMLINT_FIELDS, but only the members that can change a result.
  static auto fieldsOf(auto &self) {
    auto &[command, cudaPath, cacheDirectory, buffers, instantiations, calls, wantsKernel,
           keepPreamble] = self;
    return std::tie(command, cudaPath, buffers, instantiations, calls);
  }
};

struct ParsedKernel {
  KernelReport report;                     ///< Checked so far, if there is a program.
  std::optional<program::Program> program; ///< Unset if it is skipped or uninstantiated.
  std::vector<symbolic::Launch> launches;
};

/// Plain data, with no pointer into Clang.
struct ParsedUnit {
  std::vector<ParsedKernel> kernels;
  std::vector<Finding> findings; ///< Of the AST checks.
  std::vector<InputError> errors;
  std::vector<std::string> notices;      ///< For standard error, once a run each.
  std::vector<std::string> dependencies; ///< Every file that was read.
  /// The files that were read, and the folders that were listed, in the search for an includer.
  std::vector<std::string> neighbours;
  std::string includer;                 ///< The file that was parsed instead, if this one needs it.
  std::vector<std::string> absentFiles; ///< Paths where a header was looked for in vain.
  std::vector<host::ExternalCall> externalCalls;
  std::vector<std::string> openWrappers;
};

/// Call it in a worker process: Clang may crash. A file whose kernels do not compile is read as
/// part of a neighbour that includes it, if that helps.
ParsedUnit parse(const ParseRequest &request);

} // namespace smemlint::frontend
