#pragma once

#include "smemlint/report/report.h"
#include "smemlint/support/excluded_paths.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smemlint::workflow {

inline constexpr llvm::StringLiteral kConfigName = ".smemlint.yaml";

/// What a project says about kernels that are launched from elsewhere.
struct KernelConfig {
  std::string name; ///< A glob.
  std::optional<Dim3> block;
  std::optional<uint64_t> dynamicBytes;
  std::vector<std::string> templateArguments; ///< One instance each, such as `float, 128`.
  std::map<std::string, int64_t> arguments;
  std::map<std::string, uint64_t> boxBytes; ///< By a tensor map's path from a parameter.
};

/// One .smemlint.yaml.
struct Config {
  std::string directory;
  std::string checks; ///< As for `--checks`.
  std::map<std::string, Severity> severities;
  ExcludedPaths excluded;
  std::vector<std::string> flags; ///< Their paths are relative to `directory`.
  std::vector<KernelConfig> kernels;
};

/// An error names `path`, the line and the cause. `rules` are the names that may be used.
llvm::Expected<Config> parseConfig(llvm::StringRef text, llvm::StringRef path,
                                   const std::vector<std::string> &rules);

/// Finds the configuration of each file, reading each .smemlint.yaml once.
class ConfigFinder {
public:
  /// A `forcedPath` applies to every file, in place of the nearest configuration.
  ConfigFinder(std::vector<std::string> rules, std::string forcedPath);

  /// The nearest configuration above the absolute path `file`, or an empty one. Never null.
  llvm::Expected<const Config *> find(llvm::StringRef file);

private:
  std::vector<std::string> rules_;
  std::string forcedPath_;
  std::map<std::string, Config> byPath_;
};

/// Drops what lies in excluded files, and gives findings their configured severity.
llvm::Error applyConfig(Report &report, ConfigFinder &configs);

} // namespace smemlint::workflow
