#pragma once

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace smemlint::frontend {

/// Mends, on their way to the parser, the `asm` statements that only nvcc accepts: those with no
/// comma between two operands, or with a single `%` before a register's name.
class AsmDialect {
public:
  void mend(clang::Token &token, clang::Preprocessor &preprocessor);

private:
  struct Statement {
    bool open = false;
    int depth = 0;
    bool inOperands = false;
    bool afterOperand = false;
    bool escaped = false;
  };
  Statement statement_;
};

} // namespace smemlint::frontend
