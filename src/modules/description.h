#pragma once

#include "smemlint/program/program.h"
#include "smemlint/symbolic/launch.h"

#include <llvm/Support/Error.h>

#include <string>
#include <string_view>
#include <vector>

namespace smemlint::modules {

struct ParameterDescription {
  std::string name;
  uint64_t bytes = 0; ///< Of a structure that the IR passes by its address; else 0.
};

struct KernelDescription {
  std::string symbol;
  std::string name;
  std::vector<ParameterDescription> parameters;
  std::vector<symbolic::Launch> launches;
};

struct ArrayDescription {
  std::string symbol;
  std::string name;
  std::string element;
  std::vector<uint64_t> shape; ///< In the order in which the language writes it.
};

/// The contents of a `NAME.smemlint.json`, with absolute paths. docs/modules.md explains each
/// field.
struct Description {
  program::Language language = program::Language::Cuda;
  std::vector<std::string> modules;
  std::string source;
  std::vector<std::string> flags;
  std::string architecture;
  std::vector<std::string> libraries;
  std::vector<ArrayDescription> arrays;
  std::vector<KernelDescription> kernels;
};

/// An error names the field at fault. Paths are relative to the folder of `path`.
llvm::Expected<Description> parseDescription(std::string_view text, const std::string &path);

} // namespace smemlint::modules
