#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace smemlint {

inline constexpr int kMaxJsonNesting = 200;

/// Call it before parsing JSON from outside: the libraries recurse into every array and object.
inline llvm::Error checkJsonNesting(llvm::StringRef text) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      inString = !inString;
    } else if (inString) {
      at += letter == '\\' ? 1 : 0;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > kMaxJsonNesting) {
      return llvm::createStringError("the JSON is nested more deeply than the limit of " +
                                     llvm::Twine(kMaxJsonNesting) + " levels");
    }
  }
  return llvm::Error::success();
}

} // namespace smemlint
