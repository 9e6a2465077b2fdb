#pragma once

#include "host/ast/ast_code.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace smemlint::host {

/// Turns one function, or one global's initialiser, into Nodes. What it does not know, and what
/// Clang's error recovery made, becomes an unknown.
class Translator {
public:
  explicit Translator(AstCode &code) : code_(code), context_(code.context()) {}

  Body translate(Function &function);
  Body translate(Global &global);

private:
  using Expr = clang::Expr;
  using Kind = Node::Kind;
  using Nodes = std::vector<const Node *>;

  struct LoopParts {
    const clang::Stmt *beforeTest = nullptr;
    const clang::Expr *test = nullptr;
    const clang::Stmt *afterTest = nullptr;
    const clang::Stmt *body = nullptr;
    const clang::Stmt *step = nullptr;
    bool testLast = false;
  };

  // Building blocks.
  Node *make(Kind kind, const Type *type, Nodes children = {}, int64_t value = 0) {
    return code_.add({.kind = kind, .type = type, .value = value, .children = std::move(children)});
  }
  const Node *constant(int64_t value, const Type *type = &kOffsetType) {
    return make(Kind::Constant, type, {}, value);
  }
  const Node *choice(const Type *type, const clang::Expr *test, const Node *then,
                     const Node *otherwise, int64_t value = 0) {
    Node *node = make(Kind::If, type, {condition(test), then, otherwise}, value);
    node->origin = test;
    return node;
  }
  const Node *sequence(Nodes steps) {
    const Type *type = steps.empty() || steps.back() == nullptr ? &kVoidType : steps.back()->type;
    return make(Kind::Sequence, type, std::move(steps));
  }
  const Node *binary(program::Op op, const Type *type, const Node *a, const Node *b) {
    Node *node = make(Kind::Binary, type, {a, b});
    node->op = op;
    return node;
  }
  const Node *offset(const Node *address, int64_t bytes) {
    return bytes == 0 ? address : binary(program::Op::Add, &kPointerType, address, constant(bytes));
  }
  const Node *convert(const Node *value, const Type *type) {
    return value->type == type ? value : make(Kind::Convert, type, {value});
  }
  const Node *slot(uint32_t index) { return make(Kind::Local, &kPointerType, {}, index); }
  const Node *temporary() { return slot(slots_++); }
  const Node *jump(int64_t label) { return make(Kind::Jump, &kVoidType, {}, label); }
  const Node *label(int64_t label) { return make(Kind::Label, &kVoidType, {}, label); }
  const Node *store(const Node *address, const Node *value, std::string_view name = {}) {
    Node *node = make(Kind::Store, value->type, {address, value});
    node->name = name;
    return node;
  }
  Node *load(const Node *address, const Type *type) { return make(Kind::Load, type, {address}); }
  const Node *addressOf(Global &global) {
    Node *node = make(Kind::Global, &kPointerType);
    node->global = &global;
    return node;
  }
  const Type *typeOf(const clang::Expr &expr) {
    return expr.isGLValue() ? &kPointerType : code_.typeOf(expr.getType());
  }

  // statements.cpp
  const Node *statement(const clang::Stmt *stmt);
  const Node *declare(const clang::VarDecl &variable);
  const Node *initialiseMembers(const clang::CXXConstructorDecl &constructor);
  const Node *ifStatement(const clang::IfStmt &stmt);
  const Node *loopStatement(const clang::Stmt &stmt);
  const Node *loop(const LoopParts &parts);
  const Node *switchStatement(const clang::SwitchStmt &stmt);
  const Node *returnStatement(const clang::ReturnStmt &stmt);
  const Node *tryStatement(const clang::CXXTryStmt &stmt);
  const Node *labelStatement(const clang::LabelStmt &stmt);
  const Node *gotoStatement(const clang::GotoStmt &stmt);
  int64_t labelOf(const void *target);

  // expressions.cpp
  /// Skips the nodes that only wrap another.
  static const clang::Expr *unwrap(const clang::Expr *expr);
  /// The value of a scalar prvalue, or else the address of the object.
  const Node *expression(const clang::Expr *expr);
  const Node *otherExpression(const clang::Expr &expr);
  const Node *condition(const clang::Expr *expr);
  /// As `expression`, but loads from a scalar lvalue: error recovery leaves conversions out.
  const Node *operand(const clang::Expr *expr);
  const Node *fold(const clang::Expr &expr);
  const Node *unknown(const clang::Expr &expr);
  const Node *recover(const clang::Expr &expr);
  const Node *declaration(const clang::ValueDecl &target, const clang::Expr &expr);
  /// Constants count as globals, as lambdas use them without capturing them.
  [[nodiscard]] bool isGlobal(const clang::VarDecl &variable) const;
  const Node *field(const Node *object, const clang::FieldDecl &member);
  const Node *baseOf(const Node *object, const clang::CXXRecordDecl *derived,
                     const clang::CXXRecordDecl *base);
  const Node *member(const clang::MemberExpr &expr);
  const Node *read(const clang::Expr &place);
  const Node *cast(const clang::CastExpr &expr);
  const Node *baseCast(const clang::CastExpr &expr);
  const Node *unary(const clang::UnaryOperator &expr);
  const Node *binaryOperator(const clang::BinaryOperator &expr);
  const Node *arithmetic(clang::BinaryOperatorKind kind, clang::QualType left, const Node *a,
                         const Node *b);
  const Node *update(const clang::Expr &place, clang::BinaryOperatorKind kind,
                     clang::QualType computed, const Node *by, bool givesOld);
  const Node *self();

  // bit_fields.cpp
  /// Where a bit-field lies in a word that holds nothing but bit-fields.
  struct Bits {
    const Type *word = nullptr;
    int64_t offset = 0;
    unsigned shift = 0;
    unsigned width = 0;
  };
  std::optional<Bits> bitsOf(const clang::FieldDecl &member);
  /// These two give null if `place` is no such bit-field.
  const Node *readBitField(const clang::Expr &place);
  const Node *assignBitField(const clang::Expr &place, const clang::Expr &value);
  const Node *storeBits(const Node *object, const Bits &bits, const Node *value);
  /// For any other use of a bit-field.
  const Node *forgetBitField(const Node *object, const clang::FieldDecl &member);

  // objects.cpp
  /// Builds the value of `expr` at `address`, which must be free of side effects.
  const Node *initialise(const Node *address, const clang::Expr *expr, std::string_view name = {});
  const Node *initialiseAggregate(const Node *address, const clang::Expr &expr);
  const Node *initialiseList(const Node *address, const clang::Expr &list,
                             llvm::ArrayRef<clang::Expr *> items);
  /// Gives the value if `address` is null.
  const Node *memberDefault(const Node *address, const clang::CXXDefaultInitExpr &expr);
  const Node *construct(const Node *address, const clang::CXXConstructExpr &expr);
  const Node *closure(const Node *address, const clang::LambdaExpr &expr);
  const Node *allocate(const clang::CXXNewExpr &expr);

  // calls.cpp
  const Node *call(const clang::CallExpr &expr, const Node *result);
  const Node *callee(const clang::CallExpr &expr);
  /// For the library's functions that need their arguments' syntax. Null for all others.
  const Node *specialCall(const clang::CallExpr &expr, const clang::FunctionDecl &target,
                          llvm::ArrayRef<const clang::Expr *> arguments, const Node *result);
  Node *startCall(const Type *type, const Node *target, const Node *result, const Node *object);
  const Node *finishCall(Node *node, llvm::ArrayRef<const clang::Expr *> arguments);
  const Type *writtenThrough(const clang::Expr &argument, const Function *target);
  /// Stores what a `std::function` is given.
  const Node *bind(const Node *address, clang::QualType holder, const clang::Expr &callable);
  const Node *callBound(const Node *holder, const Type *type, const Node *result,
                        llvm::ArrayRef<const clang::Expr *> arguments, const clang::Expr *origin);
  const Node *callback(const Node *callable, clang::QualType type);
  const Node *launch(const clang::CUDAKernelCallExpr &expr);
  const Node *shape(const clang::Expr *expr);
  const Node *functionNode(const clang::FunctionDecl &function);

  AstCode &code_;
  clang::ASTContext &context_;
  llvm::DenseMap<const void *, const Node *> addresses_; ///< Of local variables.
  llvm::DenseMap<const void *, int64_t> labels_;
  llvm::DenseMap<const clang::ValueDecl *, clang::FieldDecl *> captures_;
  clang::FieldDecl *capturedThis_ = nullptr;
  const Node *this_ = nullptr;
  const Node *list_ = nullptr;   ///< The aggregate whose list is being translated.
  const Node *listed_ = nullptr; ///< The aggregate whose default member initialisers are running.
  uint32_t resultSlot_ = 0;
  uint32_t slots_ = 0;
  int64_t nextLabel_ = 1; ///< 0 is the function's end.
  int64_t break_ = 0;
  int64_t continue_ = 0;
  /// For each label so far: what runs at it, and the number of slots declared before it.
  llvm::DenseMap<const clang::LabelDecl *, std::pair<Node *, uint32_t>> placedLabels_;
};

} // namespace smemlint::host
