#include "checks/check.h"
#include "checks/ast_scope.h"

#include <clang/AST/Expr.h>
#include <clang/AST/StmtCXX.h>

namespace smemlint::checks::no_op_shift {
namespace {

using llvm::dyn_cast;

/// Whether an operand is a number, so that the shift cannot be a stream's operator. In a template
/// its type may be open; then the instances decide.
bool isNumber(const clang::Expr &operand) { return operand.getType()->isIntegerType(); }

/// The built-in shift that a statement consists of, if it does.
const clang::BinaryOperator *droppedShift(const clang::Stmt *statement) {
  const auto *expression = llvm::dyn_cast_or_null<clang::Expr>(statement);
  if (expression == nullptr || expression->containsErrors()) {
    return nullptr;
  }
  const auto *binary = dyn_cast<clang::BinaryOperator>(expression->IgnoreParenImpCasts());
  if (binary == nullptr) {
    return nullptr;
  }
  if (binary->isCommaOp()) {
    const clang::BinaryOperator *left = droppedShift(binary->getLHS());
    return left != nullptr ? left : droppedShift(binary->getRHS());
  }
  return binary->isShiftOp() && isNumber(*binary->getLHS()) ? binary : nullptr;
}

/// The children of a statement whose values are thrown away.
std::vector<const clang::Stmt *> discardedParts(const clang::Stmt &statement) {
  if (const auto *block = dyn_cast<clang::CompoundStmt>(&statement)) {
    return {block->body_begin(), block->body_end()};
  }
  if (const auto *loop = dyn_cast<clang::ForStmt>(&statement)) {
    return {loop->getInit(), loop->getInc(), loop->getBody()};
  }
  if (const auto *branch = dyn_cast<clang::IfStmt>(&statement)) {
    return {branch->getInit(), branch->getThen(), branch->getElse()};
  }
  if (const auto *loop = dyn_cast<clang::WhileStmt>(&statement)) {
    return {loop->getBody()};
  }
  if (const auto *loop = dyn_cast<clang::DoStmt>(&statement)) {
    return {loop->getBody()};
  }
  if (const auto *loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    return {loop->getBody()};
  }
  if (const auto *label = dyn_cast<clang::SwitchCase>(&statement)) {
    return {label->getSubStmt()};
  }
  if (const auto *label = dyn_cast<clang::LabelStmt>(&statement)) {
    return {label->getSubStmt()};
  }
  return {};
}

Timeline drawShift(const std::string &operand, const std::string &shift,
                   const SourceLocation &place) {
  using Kind = Timeline::Step::Kind;
  return {{operand, "a temporary"},
          {{Kind::Action, 0, "has some value"},
           {Kind::Action, 1, "gets " + (shift.empty() ? "the shifted value" : shift), place},
           {Kind::Conflict, 1, "is thrown away", place},
           {Kind::Missing, 0, "an assignment"},
           {Kind::Conflict, 0, "still has that value"}}};
}

Finding describe(const AstScope &scope, const clang::BinaryOperator &shift) {
  const std::string op = shift.getOpcodeStr().str();
  const std::string text = scope.textOf(shift.getSourceRange());
  const std::string operand = scope.textOf(shift.getLHS()->getSourceRange());
  Finding finding{.severity = Severity::Error,
                  .message = "the result of " + (text.empty() ? "this shift" : "'" + text + "'") +
                             " is dropped, so " +
                             (operand.empty() ? "its operand" : "'" + operand + "'") +
                             " does not change",
                  .location = scope.locate(shift.getBeginLoc())};
  finding.picture.timeline =
      drawShift(operand.empty() ? "the operand" : operand, text, finding.location);
  const SourceLocation begin = scope.locate(shift.getOperatorLoc());
  finding.related.push_back({begin, "use '" + op + "=' to store the result", Role::Help});
  const clang::Expr &target = *shift.getLHS()->IgnoreParenImpCasts();
  if (shift.getOperatorLoc().isFileID() && target.isLValue() &&
      !target.getType().isConstQualified()) {
    const SourceLocation end{begin.file, begin.line, begin.column + 2};
    finding.fixes.push_back({"change '" + op + "' to '" + op + "='", {{begin, end, op + "="}}});
  }
  return finding;
}

std::vector<Finding> inspect(const AstScope &scope, const clang::Stmt &statement) {
  std::vector<const clang::Stmt *> parts = discardedParts(statement);
  // The last statement of `({ ... })` is its value.
  if (!parts.empty() && llvm::isa_and_nonnull<clang::StmtExpr>(scope.parent)) {
    parts.pop_back();
  }
  std::vector<Finding> findings;
  for (const clang::Stmt *part : parts) {
    if (const clang::BinaryOperator *shift = droppedShift(part)) {
      findings.push_back(describe(scope, *shift));
    }
  }
  return findings;
}

} // namespace

Check define() { return {.inspect = inspect}; }

} // namespace smemlint::checks::no_op_shift
