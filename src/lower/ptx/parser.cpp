#include "lower/ptx/syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <bit>

namespace smemlint::lower::ptx {
namespace {

using Kind = Operand::Kind;

constexpr unsigned kMaxDepth = 64;
constexpr uint64_t kMaxRegisterRange = 1024;

/// Binary operators, the loosest first. `|` is missing because it pairs two destinations.
constexpr std::array<std::array<llvm::StringRef, 2>, 3> kOperators = {
    {{"<<", ">>"}, {"+", "-"}, {"*", "/"}}};

/// Undoes LLVM's escapes, so that `${2:x}` is `$2`.
std::string unescape(llvm::StringRef text) {
  std::string plain;
  while (!text.empty()) {
    if (text.consume_front("${")) {
      const auto [inside, after] = text.split('}');
      plain += inside.starts_with(":") ? "_" : "$" + inside.split(':').first.str();
      text = after;
    } else {
      plain += text.front();
      text = text.drop_front(text.starts_with("$$") ? 2 : 1);
    }
  }
  return plain;
}

Operand floatOperand(double value) { return {Kind::Float, "", std::bit_cast<uint64_t>(value)}; }

class Parser {
public:
  explicit Parser(llvm::StringRef text) : rest_(text) {}

  std::optional<std::vector<Statement>> run() {
    for (skipSpace(); !rest_.empty() && !failed_; skipSpace()) {
      statement();
    }
    return failed_ ? std::nullopt : std::optional(std::move(statements_));
  }

private:
  void skipSpace() {
    for (rest_ = rest_.ltrim(); rest_.starts_with("//") || rest_.starts_with("/*");
         rest_ = rest_.ltrim()) {
      rest_ = rest_.drop_front(2).split(rest_[1] == '/' ? "\n" : "*/").second;
    }
  }

  bool accept(llvm::StringRef token) {
    skipSpace();
    return rest_.consume_front(token);
  }

  void expect(llvm::StringRef token) { failed_ |= !accept(token); }

  /// A name, a number, a directive, or an opcode with its modifiers.
  llvm::StringRef word() {
    skipSpace();
    size_t size = 0;
    while (size < rest_.size()) {
      if (llvm::isAlnum(rest_[size]) || llvm::StringRef("_$%.").contains(rest_[size])) {
        ++size;
      } else if (rest_.substr(size).starts_with("::")) {
        size += 2;
      } else {
        break;
      }
    }
    failed_ |= size == 0;
    const llvm::StringRef text = rest_.take_front(size);
    rest_ = rest_.drop_front(size);
    return text;
  }

  /// Modifiers may stand apart, as in `.reg .b32`.
  std::string opcode() {
    std::string text = word().str();
    for (skipSpace(); rest_.starts_with("."); skipSpace()) {
      text += word();
    }
    return text;
  }

  bool atStatementEnd() {
    skipSpace();
    return rest_.empty() || rest_.front() == ';' || rest_.front() == '}';
  }

  void statement() {
    if (accept(";")) {
      return;
    }
    if (accept("{")) {
      statements_.push_back({Statement::Kind::OpenScope});
    } else if (accept("}")) {
      statements_.push_back({Statement::Kind::CloseScope});
    } else if (accept(".pragma")) {
      rest_ = rest_.split(';').second;
    } else if (accept(".reg")) {
      registers();
    } else {
      labelOrInstruction();
    }
  }

  void registers() {
    Statement declaration{Statement::Kind::Registers, opcode()};
    do {
      const std::string name = word().str();
      if (!accept("<")) {
        declaration.operands.push_back({Kind::Name, name});
        continue;
      }
      uint64_t count = 0;
      failed_ |= word().getAsInteger(10, count) || count > kMaxRegisterRange;
      expect(">");
      for (uint64_t i = 0; i < count && !failed_; ++i) {
        declaration.operands.push_back({Kind::Name, name + std::to_string(i)});
      }
    } while (!failed_ && accept(","));
    failed_ |= !atStatementEnd();
    statements_.push_back(std::move(declaration));
  }

  void labelOrInstruction() {
    Statement result;
    if (accept("@")) {
      result.guard = unary(0);
    }
    result.opcode = opcode();
    if (!result.guard && accept(":")) {
      result.kind = Statement::Kind::Label;
    } else if (!atStatementEnd()) {
      result.operands = list(0);
      failed_ |= !atStatementEnd();
    }
    statements_.push_back(std::move(result));
  }

  std::vector<Operand> list(unsigned depth) {
    std::vector<Operand> items;
    do {
      Operand item = binary(0, depth);
      if (accept("|")) {
        item = combine(Kind::Pair, "", std::move(item), unary(depth));
      }
      items.push_back(std::move(item));
    } while (!failed_ && accept(","));
    return items;
  }

  static Operand combine(Kind kind, llvm::StringRef name, Operand left, Operand right) {
    Operand result{kind, name.str()};
    result.items.push_back(std::move(left));
    result.items.push_back(std::move(right));
    return result;
  }

  Operand binary(size_t level, unsigned depth) {
    if (level == kOperators.size()) {
      return unary(depth);
    }
    Operand left = binary(level + 1, depth);
    while (!failed_) {
      const auto &[first, second] = kOperators[level];
      const bool isFirst = accept(first);
      if (!isFirst && !accept(second)) {
        break;
      }
      left = combine(Kind::Binary, isFirst ? first : second, std::move(left),
                     binary(level + 1, ++depth));
    }
    return left;
  }

  Operand enclosed(Kind kind, llvm::StringRef closer, unsigned depth) {
    Operand result{kind, "", 0, list(depth + 1)};
    expect(closer);
    return result;
  }

  Operand unary(unsigned depth) {
    failed_ |= depth > kMaxDepth;
    if (failed_) {
      return {};
    }
    if (accept("!")) {
      return {Kind::Not, "", 0, {unary(depth + 1)}};
    }
    if (accept("-")) {
      return negate(unary(depth + 1));
    }
    if (accept("{")) {
      return enclosed(Kind::Vector, "}", depth);
    }
    if (accept("[")) {
      return enclosed(Kind::Address, "]", depth);
    }
    if (accept("(")) {
      Operand inner = binary(0, depth + 1);
      expect(")");
      return inner;
    }
    const llvm::StringRef text = word();
    if (!text.empty() && llvm::isDigit(text.front())) {
      return number(text);
    }
    return text == "_" ? Operand{} : Operand{Kind::Name, text.str()};
  }

  static Operand negate(Operand operand) {
    if (operand.kind == Kind::Float) {
      return floatOperand(-std::bit_cast<double>(operand.bits));
    }
    if (operand.kind == Kind::Integer) {
      return {Kind::Integer, "", -operand.bits};
    }
    return combine(Kind::Binary, "-", {Kind::Integer}, std::move(operand));
  }

  Operand number(llvm::StringRef text) {
    uint64_t bits = 0;
    if (text.consume_front_insensitive("0f")) {
      failed_ |= text.getAsInteger(16, bits);
      return floatOperand(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    }
    if (text.consume_front_insensitive("0d")) {
      failed_ |= text.getAsInteger(16, bits);
      return {Kind::Float, "", bits};
    }
    if (!text.rtrim("uU").getAsInteger(0, bits)) {
      return {Kind::Integer, "", bits};
    }
    double value = 0;
    failed_ |= !llvm::to_float(text, value);
    return floatOperand(value);
  }

  llvm::StringRef rest_;
  std::vector<Statement> statements_;
  bool failed_ = false;
};

} // namespace

std::optional<std::vector<Statement>> parse(std::string_view text) {
  const std::string plain = unescape(text);
  return Parser(plain).run();
}

} // namespace smemlint::lower::ptx
