#pragma once

#include <llvm/Support/JSON.h>

#include <string>

namespace smemlint::workflow {

/// llvm::json accepts only UTF-8; source text and paths may be anything.
inline std::string validUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace smemlint::workflow
