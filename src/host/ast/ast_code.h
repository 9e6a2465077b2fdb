#pragma once

#include "host/interpreter/host_code.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <memory>

namespace clang {
class ASTContext;
class CUDAKernelCallExpr;
class CXXRecordDecl;
class Decl;
class DeclContext;
class Expr;
class MangleContext;
class NamedDecl;
class QualType;
class Type;
} // namespace clang

namespace smemlint::host {

/// A `std::function` holds a function and, at this offset, the object to call it on or null.
inline constexpr uint32_t kBoundObject = 8;

/// Empty if it has no plain name.
std::string_view nameOf(const clang::NamedDecl &declaration);

/// The driver's encoders of tensor maps are mostly called through pointers, of types of their own.
Api apiByType(clang::QualType callee);

/// The operands of `<<<>>>`, from the grid on.
llvm::ArrayRef<const clang::Expr *> configurationOf(const clang::CUDAKernelCallExpr &launch);

/// HostCode over Clang's AST.
class AstCode : public HostCode {
public:
  explicit AstCode(clang::ASTContext &context);
  ~AstCode() override;

  [[nodiscard]] const std::vector<Function *> &functions() const override { return ordered_; }
  const std::vector<Parameter> &parametersOf(Function &function) override;
  const Body &bodyOf(Function &function) override;
  const Body &initialiserOf(Global &global) override;
  Function *overriderOf(const Function &method, const Function &constructor) override;
  std::string symbolOf(const Function &function) override;
  std::string symbolOf(const Global &global) override;
  [[nodiscard]] std::string textOf(const clang::Stmt *origin) const override;
  [[nodiscard]] SourceLocation locationOf(const clang::Stmt *origin) const override;
  [[nodiscard]] bool isInSystemHeader(const clang::Stmt *origin) const override;
  [[nodiscard]] LaunchSite siteOf(const clang::Stmt *launch) const override;

  [[nodiscard]] clang::ASTContext &context() const { return context_; }
  const Type *typeOf(clang::QualType type);
  Function &functionOf(const clang::FunctionDecl &declaration);
  Global &globalOf(const clang::VarDecl &declaration);
  Global &addFlag() { return globals_.emplace_back(Global{.zeroed = true, .staticLocal = true}); }
  /// The one object that stands for all string literals with this text.
  Global &literalOf(llvm::StringRef text) { return literals_[text]; }
  Node *add(Node node) { return &nodes_.emplace_back(std::move(node)); }
  /// Whether a constant expression may have another value on the host than in this device pass.
  bool differsOnHost(const clang::Stmt *expression);

private:
  // types.cpp
  bool addLibraryLeaves(Type &aggregate, const clang::CXXRecordDecl *record);
  void addLeaves(Type &aggregate, clang::QualType type);

  // ast_code.cpp
  [[nodiscard]] bool testsArchitecture(const clang::FunctionDecl &definition) const;

  // survey.cpp
  void survey();
  void findFunctions(const clang::DeclContext &scope);
  void findFunctions(const clang::Decl &declaration);
  void followDeviceCodeIfItLaunches();
  void scan(Function &function);
  void scan(Function &function, const clang::Stmt *statement, bool onlyRead);
  void scanVariable(Function &function, const clang::VarDecl &variable, bool onlyRead);
  void scanLambda(Function &function, const clang::CXXRecordDecl &closure);
  void orderFunctions();

  clang::ASTContext &context_;
  std::unique_ptr<clang::MangleContext> mangler_;
  std::deque<Type> types_;
  std::deque<Function> functions_;
  std::deque<Global> globals_;
  llvm::StringMap<Global> literals_;
  std::deque<Node> nodes_;
  llvm::DenseMap<const clang::Type *, const Type *> typeIndex_;
  llvm::DenseMap<const clang::Decl *, Function *> functionIndex_;
  llvm::DenseMap<const clang::Decl *, Global *> globalIndex_;
  llvm::DenseMap<const clang::Decl *, bool> differsOnHost_;
  std::vector<const clang::VarDecl *> openInitialisers_;
  const clang::Stmt *callee_ = nullptr; ///< Of the call that is being scanned.
  bool followsDeviceCode_ = false;
  std::vector<Function *> ordered_;
};

} // namespace smemlint::host
