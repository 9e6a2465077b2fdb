#include "frontend/asm_dialect.h"

#include "frontend/insert_token.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::frontend {
namespace {

namespace tok = clang::tok;

bool escapeRegisters(clang::Token &token, clang::Preprocessor &preprocessor) {
  const std::string text = preprocessor.getSpelling(token);
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    escaped += text[at];
    if (text[at] == '%' &&
        (llvm::isAlpha(text[at + 1]) || llvm::is_contained({'_', '%'}, text[at + 1]))) {
      escaped += '%';
      at += text[at + 1] == '%' ? 1 : 0;
    }
  }
  if (escaped == text) {
    return false;
  }
  token.clearFlag(clang::Token::NeedsCleaning);
  preprocessor.CreateString(escaped, token, token.getLocation(), token.getLocation());
  return true;
}

} // namespace

void AsmDialect::mend(clang::Token &token, clang::Preprocessor &preprocessor) {
  if (token.is(tok::kw_asm)) {
    statement_ = {.open = true};
  }
  if (!statement_.open) {
    return;
  }
  const bool afterOperand = std::exchange(statement_.afterOperand, false);
  if (token.is(tok::l_paren)) {
    ++statement_.depth;
  } else if (token.is(tok::r_paren)) {
    statement_.afterOperand = --statement_.depth == 1 && statement_.inOperands;
    statement_.open = statement_.depth > 0;
    // `%%` stands for `%` only in a statement with operand lists.
    if (!statement_.open && statement_.escaped && !statement_.inOperands) {
      insertBefore(token, tok::colon, preprocessor);
    }
  } else if (token.isOneOf(tok::colon, tok::coloncolon)) {
    statement_.inOperands |= statement_.depth == 1;
  } else if (token.is(tok::semi)) {
    statement_.open = false;
  } else if (token.is(tok::string_literal) && afterOperand) {
    insertBefore(token, tok::comma, preprocessor);
  } else if (token.is(tok::string_literal) && !statement_.inOperands) {
    statement_.escaped |= escapeRegisters(token, preprocessor);
  }
}

} // namespace smemlint::frontend
