#pragma once

#include <clang/Lex/Token.h>

#include <optional>
#include <string>

namespace smemlint::frontend {

/// A kernel's definition as the tokens show it, whether or not the parser makes sense of it.
struct WrittenKernel {
  std::string name;
  clang::SourceLocation nameLocation;
  clang::SourceLocation body;
};

/// Follows tokens, raw or not, from a `__global__` to the body or the `;` that ends its head.
class KernelHead {
public:
  void begin() {
    kernel_.emplace();
    depth_ = 0;
  }

  /// Returns the kernel if `token` opens its body.
  std::optional<WrittenKernel> follow(const clang::Token &token);

private:
  std::optional<WrittenKernel> kernel_;
  int depth_ = 0;
};

} // namespace smemlint::frontend
