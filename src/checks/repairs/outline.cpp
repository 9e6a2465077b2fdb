#include "checks/repairs/outline.h"

#include "checks/ast_scope.h"
#include "checks/repairs/syntax.h"
#include "smemlint/checks/checks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace smemlint::checks {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using Expression = FileOutline::Expression;

/// Adds one function to the outline of its file.
class FunctionReader {
public:
  FunctionReader(const clang::ASTContext &context, clang::FileID id, FileOutline &file)
      : context_(context), sources_(context.getSourceManager()), id_(id), file_(file) {}

  void read(const clang::Stmt &body) {
    std::vector<std::pair<const clang::Stmt *, size_t>> pending{{&body, 0}};
    while (!pending.empty()) {
      const auto [statement, depth] = pending.back();
      pending.pop_back();
      if (statement == nullptr || isa<clang::RecoveryExpr, clang::PseudoObjectExpr>(statement)) {
        continue;
      }
      path_.resize(depth);
      path_.push_back(statement);
      add(*statement);
      for (const clang::Stmt *child : statement->children()) {
        pending.emplace_back(child, depth + 1);
      }
    }
  }

private:
  void add(const clang::Stmt &statement) {
    if (const auto *name = dyn_cast<clang::DeclRefExpr>(&statement)) {
      addUse(*name);
    } else if (const auto *block = dyn_cast<clang::CompoundStmt>(&statement)) {
      addBlock(*block);
    } else if (const auto *branch = dyn_cast<clang::IfStmt>(&statement)) {
      addGuard(*branch);
    } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(&statement)) {
      addVariables(*declarations);
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&statement)) {
      addLaunch(*call);
    } else if (isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt,
                   clang::LabelStmt, clang::SwitchCase>(statement)) {
      file_.ties.push_back(offsetOf(statement.getBeginLoc()));
    }
    addStore(statement);
    addUpdate(statement);
  }

  /// Inside a macro, the place of its use.
  [[nodiscard]] uint32_t offsetOf(clang::SourceLocation location) const {
    return sources_.getFileOffset(sources_.getFileLoc(location));
  }

  [[nodiscard]] TextRange rangeOf(clang::CharSourceRange written) const {
    const clang::CharSourceRange range =
        clang::Lexer::makeFileCharRange(written, sources_, context_.getLangOpts());
    return range.isValid() && sources_.getFileID(range.getBegin()) == id_
               ? TextRange{offsetOf(range.getBegin()), offsetOf(range.getEnd())}
               : TextRange{};
  }

  [[nodiscard]] TextRange rangeOf(const clang::Stmt &statement) const {
    return rangeOf(clang::CharSourceRange::getTokenRange(statement.getSourceRange()));
  }

  /// With the whole of the macros that it starts and ends in.
  [[nodiscard]] TextRange expansionOf(const clang::Stmt &statement) const {
    return rangeOf(sources_.getExpansionRange(statement.getSourceRange()));
  }

  [[nodiscard]] Expression describe(const clang::Expr *expression) const {
    if (expression == nullptr || isa<clang::CXXDefaultArgExpr>(expression)) {
      return {};
    }
    const clang::Expr &written = *expression->IgnoreUnlessSpelledInSource();
    const clang::Expr &outermost = isa<clang::ParenExpr>(expression->IgnoreImplicit())
                                       ? *expression->IgnoreImplicit()
                                       : written;
    return {rangeOf(outermost), syntax::bindingOf(outermost),
            syntax::numberOf(written.getType(), context_)};
  }

  [[nodiscard]] Expression describeIfRepeatable(const clang::Expr *expression) const {
    return expression->HasSideEffects(context_, /*IncludePossibleEffects=*/false)
               ? Expression{}
               : describe(expression);
  }

  void addBlock(const clang::CompoundStmt &block) {
    if (block.getLBracLoc().isMacroID() || block.getRBracLoc().isMacroID()) {
      return;
    }
    FileOutline::Block added{.range = rangeOf(block),
                             .isBody =
                                 path_.size() == 1 || isa<clang::Expr>(path_[path_.size() - 2])};
    uint32_t end = added.range.begin;
    for (const clang::Stmt *child : block.body()) {
      const clang::Stmt *statement = child->stripLabelLikeStatements();
      const TextRange range = expansionOf(*statement);
      // A macro may hold several statements, and nothing can go between those.
      if (!range.empty() && range.begin >= end) {
        const bool isSimple = isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(statement);
        added.statements.push_back({range, !isSimple && statement->getBeginLoc().isFileID(),
                                    statement->getBeginLoc().isFileID() &&
                                        syntax::toolkitCallee(statement) == "__syncthreads"});
      }
      end = std::max(end, range.end);
    }
    file_.blocks.push_back(std::move(added));
  }

  void addGuard(const clang::IfStmt &branch) {
    if (branch.getElse() == nullptr && branch.getInit() == nullptr && !branch.isConstexpr() &&
        branch.getConditionVariable() == nullptr && branch.getCond() != nullptr &&
        branch.getIfLoc().isFileID() && syntax::isLocal(*branch.getCond())) {
      file_.guards.push_back(
          {rangeOf(branch), describe(branch.getCond()), rangeOf(*branch.getThen())});
    }
  }

  void addStore(const clang::Stmt &statement) {
    const syntax::Operation operation = syntax::operationOf(&statement);
    const clang::Expr *value = operation.changesLeft() ? operation.right : nullptr;
    if (syntax::toolkitCallee(&statement).starts_with("atomic")) {
      const auto &call = llvm::cast<clang::CallExpr>(statement);
      value = call.getNumArgs() == 2 ? call.getArg(1) : nullptr;
    }
    if (value != nullptr && syntax::isResultDropped(path_)) {
      file_.stores.push_back({rangeOf(statement), describe(value)});
    }
  }

  void addUpdate(const clang::Stmt &statement) {
    const std::optional<syntax::Update> update = syntax::updateOf(path_, context_);
    if (!update) {
      return;
    }
    const clang::Expr *target = update->target->IgnoreParens();
    const auto *name = dyn_cast<clang::DeclRefExpr>(target);
    const auto *variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (variable != nullptr && syntax::isLocal(*name)) {
      return;
    }
    const syntax::Operation access = syntax::operationOf(target);
    const clang::QualType type = target->getType();
    FileOutline::Update added{
        .range = rangeOf(statement),
        .operation = update->operation,
        .target = describe(target),
        .pointer = access.kind == clang::OO_Star ? rangeOf(*access.left) : TextRange{},
        .amount = describe(update->amount),
        .type = type.getUnqualifiedType().getAsString(context_.getPrintingPolicy()),
        .sameTypes =
            update->amount == nullptr ||
            context_.hasSameUnqualifiedType(type, update->amount->IgnoreImpCasts()->getType()),
        .isVolatile = type.isVolatileQualified()};
    if (!added.target.range.empty() && (update->amount == nullptr || !added.amount.range.empty())) {
      file_.updates.push_back(std::move(added));
    }
  }

  void addUse(const clang::DeclRefExpr &name) {
    const auto *variable = dyn_cast<clang::VarDecl>(name.getDecl());
    if (variable != nullptr && variable->isLocalVarDeclOrParm()) {
      file_.uses.push_back({offsetOf(name.getLocation()), offsetOf(variable->getLocation()),
                            variable->getType().isConstQualified() ? FileOutline::Use::Kind::Read
                                                                   : syntax::kindOfUse(path_)});
    }
  }

  void addVariables(const clang::DeclStmt &statement) {
    for (const clang::Decl *declaration : statement.decls()) {
      const auto *variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable == nullptr || variable->isInvalidDecl()) {
        continue;
      }
      if (variable->getType().isDestructedType() != clang::QualType::DK_none) {
        file_.ties.push_back(offsetOf(variable->getLocation()));
      }
      if (!variable->isStaticLocal() || variable->getTypeSourceInfo() == nullptr) {
        continue;
      }
      FileOutline::Variable added{
          .name = offsetOf(variable->getLocation()),
          .declaration = statement.isSingleDecl() ? expansionOf(statement) : TextRange{},
          .initializer = variable->hasInit() ? rangeOf(*variable->getInit()) : TextRange{}};
      clang::TypeLoc type = variable->getTypeSourceInfo()->getTypeLoc();
      while (const auto array = type.getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>()) {
        added.extents.push_back(describe(array.getSizeExpr()));
        type = array.getElementLoc();
      }
      added.element = syntax::numberOf(type.getType(), context_);
      file_.variables.push_back(std::move(added));
    }
  }

  void addLaunch(const clang::CallExpr &call) {
    constexpr unsigned kLaunchKernelArguments = 6;
    if (const auto *chevrons = dyn_cast<clang::CUDAKernelCallExpr>(&call)) {
      // After an error, the configuration may be no call at all.
      const auto *config = llvm::dyn_cast_or_null<clang::CallExpr>(
          static_cast<const clang::Stmt *>(chevrons->getConfig()));
      if (config == nullptr || config->getNumArgs() < 2) {
        return;
      }
      // In a lambda, two hidden arguments come before the grid, block, bytes and stream.
      const auto shape = llvm::ArrayRef(config->getArgs(), config->getNumArgs()).take_back(4);
      addLaunch(call, *call.getCallee(), *shape[1], shape.size() > 2 ? shape[2] : nullptr);
      for (const clang::Expr *argument : call.arguments()) {
        file_.launches.back().arguments.push_back(describeIfRepeatable(argument));
      }
    } else if (syntax::toolkitCallee(&call) == "cudaLaunchKernel" &&
               call.getNumArgs() == kLaunchKernelArguments) {
      addLaunch(call, *call.getArg(0), *call.getArg(2), call.getArg(4));
    }
  }

  void addLaunch(const clang::CallExpr &call, const clang::Expr &kernel, const clang::Expr &block,
                 const clang::Expr *bytes) {
    FileOutline::Launch added{.range = expansionOf(call),
                              .kernel = describeIfRepeatable(&kernel),
                              .block = factorsOf(block),
                              .blockEnd = describe(&block).range.end};
    if (bytes == nullptr || isa<clang::CXXDefaultArgExpr>(bytes)) {
      added.omitsBytes = isa<clang::CUDAKernelCallExpr>(call);
    } else {
      added.bytes = describeIfRepeatable(bytes);
      added.bytesHaveSizeof = syntax::holdsSizeof(*bytes);
    }
    file_.launches.push_back(std::move(added));
  }

  [[nodiscard]] std::vector<Expression> factorsOf(const clang::Expr &block) const {
    const auto *made = dyn_cast<clang::CXXTemporaryObjectExpr>(block.IgnoreUnlessSpelledInSource());
    if (made == nullptr) {
      return {describeIfRepeatable(&block)};
    }
    std::vector<Expression> factors;
    for (const clang::Expr *argument : made->arguments()) {
      if (!isa<clang::CXXDefaultArgExpr>(argument)) {
        factors.push_back(describeIfRepeatable(argument));
      }
    }
    return factors;
  }

  const clang::ASTContext &context_;
  const clang::SourceManager &sources_;
  clang::FileID id_;
  FileOutline &file_;
  std::vector<const clang::Stmt *> path_;
};

class FunctionFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
  FunctionFinder(const clang::ASTContext &context, Outline &outline)
      : context_(context), sources_(context.getSourceManager()), outline_(outline) {}

  bool TraverseDecl(const clang::Decl *declaration) override {
    if (declaration == nullptr || declaration->getLocation().isInvalid() ||
        sources_.isInSystemHeader(sources_.getExpansionLoc(declaration->getLocation()))) {
      return true;
    }
    const auto *function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr) {
      return clang::ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
    }
    const clang::Stmt *body =
        function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr;
    if (body != nullptr && !function->isDefaulted() && body->getBeginLoc().isFileID()) {
      read(*function, *body);
    }
    return true;
  }

private:
  void read(const clang::FunctionDecl &function, const clang::Stmt &body) {
    const clang::FileID id = sources_.getFileID(body.getBeginLoc());
    FileOutline *&file = files_[id];
    if (file == nullptr) {
      const std::string path = AstScope{context_, function}.locate(body.getBeginLoc()).file;
      FileOutline fresh{SourceText(path, sources_.getBufferData(id).str())};
      file = &outline_.files.try_emplace(path, std::move(fresh)).first->second;
    }
    FunctionReader(context_, id, *file).read(body);
  }

  const clang::ASTContext &context_;
  const clang::SourceManager &sources_;
  Outline &outline_;
  std::map<clang::FileID, FileOutline *> files_;
};

} // namespace

std::shared_ptr<const Outline> outlineOf(clang::ASTContext &context) {
  auto outline = std::make_shared<Outline>();
  FunctionFinder finder(context, *outline);
  for (const clang::Decl *declaration : context.getTranslationUnitDecl()->noload_decls()) {
    finder.TraverseDecl(declaration);
  }
  return outline;
}

} // namespace smemlint::checks
