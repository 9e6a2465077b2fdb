#pragma once

#include <clang/Lex/Preprocessor.h>

namespace smemlint::frontend {

/// For a token on its way to the parser, which gets a token of `kind` now, and `token` next.
inline void insertBefore(clang::Token &token, clang::tok::TokenKind kind,
                         clang::Preprocessor &preprocessor) {
  preprocessor.EnterToken(token, /*IsReinject=*/true);
  const clang::SourceLocation location = token.getLocation();
  token.startToken();
  token.setKind(kind);
  token.setLocation(location);
}

} // namespace smemlint::frontend
