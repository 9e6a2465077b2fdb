#pragma once

#include "smemlint/frontend/parse.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace smemlint::frontend {

enum class FileKind : uint8_t { Cuda, Header, Host, CudaFortran, Fortran, Module, Other };

/// What a file's extension says about it.
FileKind fileKind(llvm::StringRef path);

/// The source files and headers in and below `folder`, sorted, but for hidden and CMake's folders.
llvm::Expected<std::vector<std::string>> listSources(const std::string &folder);

/// Answers questions about files from their text alone, without preprocessing them.
class SourceScanner {
public:
  bool mentionsKernels(const std::string &file) { return scan(file).mentionsKernels; }

  /// The files that a command's file may include, at any depth, outside system folders.
  std::set<std::string> includedBy(const CompileCommand &command);

  /// Adds include folders for the headers that the command misses and `candidates` has.
  void completeIncludePath(CompileCommand &command, const std::vector<std::string> &candidates);

private:
  struct Include {
    std::string name;
    bool angled = false;
  };
  struct Scan {
    std::vector<Include> includes;
    bool mentionsKernels = false;
  };
  struct Reach {
    std::set<std::string> files;
    std::vector<Include> missing;
  };

  const Scan &scan(const std::string &file);
  Reach follow(const CompileCommand &command);
  bool isFile(const std::string &path);

  std::map<std::string, Scan> scans_;
  std::map<std::string, bool> isFile_;
};

} // namespace smemlint::frontend
