#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::confirm::ptx {

/// A piece of a PTX module, split only as far as it takes to insert code.
struct Statement {
  enum class Kind : uint8_t {
    Directive,   ///< It starts with a dot, and is none of the next two.
    Debug,       ///< `.loc`, `.file` or `.section`.
    Function,    ///< A definition; `text` is its heading.
    Instruction, ///< With its guard.
    Label,       ///< `text` lacks the colon.
    Brace,
    Inserted ///< Code of our own, which later rewrites leave alone.
  };
  Kind kind = Kind::Directive;
  std::string text;
  std::vector<Statement> body; ///< Of a Function.
};

using Module = std::vector<Statement>;

/// Takes any text, and drops its comments. Judging the result is left to ptxas.
Module parseModule(std::string_view text);
std::string print(const Module &module);

/// The names, numbers and directives in a text, without its punctuation.
std::vector<std::string_view> wordsOf(std::string_view text);

/// Both are for a Function.
std::string nameOf(const Statement &function);
bool isKernel(const Statement &function);

} // namespace smemlint::confirm::ptx
