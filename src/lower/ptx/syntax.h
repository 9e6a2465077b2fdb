#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::lower::ptx {

struct Operand {
  enum class Kind : uint8_t {
    Sink,    ///< `_`
    Name,    ///< A register, label or variable. The asm's own operands are `$0`, `$1`, ...
    Integer, ///< `bits`
    Float,   ///< `bits` holds a double.
    Not,     ///< `!items[0]`
    Binary,  ///< `items[0] name items[1]`
    Vector,  ///< `{items...}`
    Address, ///< `[items...]`
    Pair,    ///< `items[0]|items[1]`
  };
  Kind kind = Kind::Sink;
  std::string name;
  uint64_t bits = 0;
  std::vector<Operand> items;
};

struct Statement {
  enum class Kind : uint8_t {
    Instruction,
    Label,     ///< Named by `opcode`.
    Registers, ///< `.reg`: the type is in `opcode`, and the names are the operands.
    OpenScope,
    CloseScope,
  };
  Kind kind = Kind::Instruction;
  std::string opcode; ///< With its modifiers: `ld.shared.v4.f32`.
  std::vector<Operand> operands;
  std::optional<Operand> guard;
};

/// Parses inline PTX as LLVM spells it: `$0` for an operand, `$$` for `$`, `${:uid}` for `%=`.
/// Braces need not balance, since a scope may span several asm statements.
std::optional<std::vector<Statement>> parse(std::string_view text);

} // namespace smemlint::lower::ptx
