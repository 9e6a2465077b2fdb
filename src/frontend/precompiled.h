#pragma once

#include "frontend/header_cache.h"
#include "frontend/invocation.h"

namespace smemlint::frontend {

/// Makes the name of the file that holds a file's leading directives. It is on no disk.
inline constexpr llvm::StringLiteral kPreambleSuffix = ".preamble";

/// The start of a translation unit, ready to be loaded.
struct Precompiled {
  CachedHeader header;
  size_t coveredBytes = 0; ///< Of the main file, whose leading directives it may stand for.
  bool hasUserCode = false;
};

/// Finds or makes a precompiled header for the file with this text, and has `invocation` load it
/// from `files`. It holds the prelude, and where that pays, the file's leading includes.
std::optional<Precompiled> usePrecompiledHeader(const ParseRequest &request, llvm::StringRef text,
                                                Invocation &invocation, SourceFileSystem &files);

} // namespace smemlint::frontend
