#include "frontend/flags.h"

#include <llvm/ADT/StringExtras.h>

#include <cstdint>

/// Each line of the input is one argument.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  // No argument holds a null, and with no slash none can name a response file elsewhere.
  if (text.contains('\0') || text.contains('/')) {
    return -1;
  }
  std::vector<std::string> arguments;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    arguments.push_back(line.str());
  }
  using smemlint::frontend::Syntax;
  for (const Syntax syntax : {Syntax::Nvcc, Syntax::Gcc}) {
    llvm::consumeError(
        smemlint::frontend::translateFlags(arguments, "/nonexistent", syntax).takeError());
  }
  llvm::consumeError(smemlint::frontend::parseArchitecture(text).takeError());
  return 0;
}
