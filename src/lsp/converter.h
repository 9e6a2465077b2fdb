#pragma once

#include "smemlint/report/report.h"
#include "smemlint/report/source_files.h"
#include "smemlint/workflow/files.h"

#include <llvm/Support/JSON.h>

#include <map>
#include <string>

namespace smemlint::lsp {

/// Puts findings into the protocol's terms: URIs, lines from 0 and UTF-16 columns.
class Converter {
public:
  /// `uris` holds the client's own spelling for each open file.
  Converter(const workflow::Buffers &texts, std::map<std::string, std::string> uris);

  [[nodiscard]] std::string uri(const std::string &file) const;
  llvm::json::Value diagnostic(const Finding &finding);
  llvm::json::Value codeAction(const Finding &finding, const Fix &fix);
  /// The verdict on each kernel of a file that uses shared memory.
  llvm::json::Array lenses(const Report &report, const std::string &file);

private:
  llvm::json::Value position(const SourceLocation &location);
  llvm::json::Value statementRange(const SourceLocation &start);

  report::SourceFiles sources_;
  std::map<std::string, std::string> uris_;
};

/// The findings, and one more for whatever was left unchecked: silence would read as clean. A
/// helper's fault is at the kernel's call, and in the helper too if that is in another file.
std::vector<Finding> findingsToShow(const Report &report, const std::string &openFile);

} // namespace smemlint::lsp
