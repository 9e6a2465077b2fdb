#pragma once

#include "checks/repairs/source_text.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace smemlint::checks {

/// What repairs need of one file's syntax tree, which is gone by the time that kernels are run.
/// Templates are here as they are written.
struct FileOutline {
  /// How tightly an expression's outermost operator binds.
  enum class Binding : uint8_t { Loose, Sum, Product, Operand };
  enum class Number : uint8_t { Integer32, Unsigned64, OtherInteger, Float, Dependent, None };

  struct Expression {
    TextRange range;
    Binding binding = Binding::Loose;
    Number number = Number::None;
  };
  struct Statement {
    TextRange range;       ///< An expression's is without its semicolon.
    bool controls = false; ///< It is a branch, a loop or a block.
    bool isBarrier = false;
  };
  struct Block {
    TextRange range;
    std::vector<Statement> statements;
    bool isBody = false; ///< Of a function or a lambda.
  };
  /// An `if` with no `else`, whose condition reads only local variables and constants.
  struct Guard {
    TextRange range;
    Expression condition;
    TextRange body;
  };
  /// An assignment, or a call of an atomic function, whose result is dropped.
  struct Store {
    TextRange range;
    Expression value;
  };
  /// Code that changes one cell as an atomic function would.
  struct Update {
    enum class Operation : uint8_t { Add, Subtract, And, Or, Xor, Min, Max };
    TextRange range;
    Operation operation = Operation::Add;
    Expression target;
    TextRange pointer; ///< `p`, if the target is `*p`.
    Expression amount; ///< Empty for 1.
    std::string type;  ///< The target's, without qualifiers.
    bool sameTypes = false;
    bool isVolatile = false;
  };
  /// A variable of a function that is static or shared.
  struct Variable {
    uint32_t name = 0;
    TextRange declaration; ///< Empty if that declares others too.
    std::vector<Expression> extents;
    TextRange initializer;
    Number element = Number::None;
  };
  /// A mention of a function's variable, or of a cell of it.
  struct Use {
    enum class Kind : uint8_t { Read, Assign, Accumulate, Escape };
    uint32_t at = 0;
    uint32_t variable = 0; ///< Where its name is declared.
    Kind kind = Kind::Read;
  };
  /// Of its expressions, those are left empty that could not be evaluated twice.
  struct Launch {
    TextRange range;
    Expression kernel;
    std::vector<Expression> block; ///< One `dim3`, or the numbers that make it.
    uint32_t blockEnd = 0;
    Expression bytes;
    bool omitsBytes = false;
    bool bytesHaveSizeof = false;
    std::vector<Expression> arguments;
  };

  SourceText text;
  std::vector<Block> blocks; ///< In each of these, outer ones come before inner ones.
  std::vector<Guard> guards;
  std::vector<Store> stores;
  std::vector<Update> updates;
  std::vector<Launch> launches;
  std::vector<Variable> variables;
  std::vector<Use> uses;
  /// Jumps, labels and objects with destructors: a block that holds one cannot be cut in two.
  std::vector<uint32_t> ties;

  /// In parentheses unless it binds at least this tightly.
  [[nodiscard]] std::string spell(const Expression &expression, Binding least) const {
    const std::string written = text.textOf(expression.range);
    return expression.binding >= least ? written : "(" + written + ")";
  }
};

/// The user's files of one translation unit, by absolute path.
struct Outline {
  std::map<std::string, FileOutline> files;
};

/// The innermost of `items` around an offset; null if there is none.
template <class Item> const Item *innermost(const std::vector<Item> &items, uint32_t offset) {
  for (const Item &item : llvm::reverse(items)) {
    if (item.range.contains(offset)) {
      return &item;
    }
  }
  return nullptr;
}

} // namespace smemlint::checks
