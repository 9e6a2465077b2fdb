#include "frontend/kernel_head.h"

#include <clang/Basic/IdentifierTable.h>

#include <utility>

namespace smemlint::frontend {

namespace tok = clang::tok;

std::optional<WrittenKernel> KernelHead::follow(const clang::Token &token) {
  if (!kernel_) {
    return std::nullopt;
  }
  depth_ += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
  if (token.isOneOf(tok::identifier, tok::raw_identifier) && depth_ <= 0) {
    kernel_->name =
        token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : token.getRawIdentifier();
    kernel_->nameLocation = token.getLocation();
  } else if (token.isOneOf(tok::l_brace, tok::semi)) {
    kernel_->body = token.getLocation();
    // Parentheses that never close are an error too, but braces in an attribute are not a body.
    const bool hasBody = token.is(tok::l_brace) && kernel_->nameLocation.isValid();
    std::optional<WrittenKernel> ended = std::exchange(kernel_, std::nullopt);
    return hasBody ? ended : std::nullopt;
  }
  return std::nullopt;
}

} // namespace smemlint::frontend
