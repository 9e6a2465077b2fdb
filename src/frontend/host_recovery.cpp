#include "frontend/host_recovery.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

namespace smemlint::frontend {
namespace {

using namespace clang;
using Location = clang::SourceLocation;

void forEachNode(Stmt *statement, llvm::function_ref<void(Stmt &)> visit) {
  if (statement != nullptr) {
    visit(*statement);
    for (Stmt *child : statement->children()) {
      forEachNode(child, visit);
    }
  }
}

/// `k<float>` in a launch with a broken argument is never resolved, and so never instantiated.
Expr *resolveKernel(Stmt *name, Sema &sema) {
  auto *lookup = dyn_cast_or_null<UnresolvedLookupExpr>(name);
  if (lookup == nullptr || !lookup->hasExplicitTemplateArgs() ||
      lookup->isInstantiationDependent()) {
    return nullptr;
  }
  FunctionDecl *kernel = sema.ResolveSingleFunctionTemplateSpecialization(lookup);
  if (kernel == nullptr || !kernel->hasAttr<CUDAGlobalAttr>()) {
    return nullptr;
  }
  const EnterExpressionEvaluationContext used(
      sema, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
  sema.MarkFunctionReferenced(lookup->getNameLoc(), kernel);
  return DeclRefExpr::Create(sema.Context, {}, {}, kernel, false, lookup->getNameLoc(),
                             kernel->getType(), VK_LValue);
}

/// Clang drops a statement such as `lib::query(&bytes);` whole, which would leave `bytes` known.
/// This finds such mentions in the text, and puts an erroneous expression with them in their place.
class LostMentions {
public:
  LostMentions(FunctionDecl &function, const std::vector<CompileError> &errors)
      : context_(function.getASTContext()), sources_(context_.getSourceManager()),
        body_(*function.getBody()), variables_(function.param_begin(), function.param_end()) {
    for (const CompileError &error : errors) {
      errorPlaces_.insert(error.place);
    }
    forEachNode(&body_, [&](Stmt &node) { remember(node); });
  }

  void restore() {
    const auto [file, begin] = sources_.getDecomposedLoc(body_.getBeginLoc());
    const StringRef text = sources_.getBufferData(file);
    Lexer lexer(sources_.getLocForStartOfFile(file), context_.getLangOpts(), text.begin(),
                text.begin() + begin, text.end());
    std::vector<Expr *> mentions; // In the current statement.
    Location error;
    bool isMember = false;
    Token token;
    while (!lexer.LexFromRawLexer(token) && token.getLocation() < body_.getEndLoc()) {
      if (errorPlaces_.contains(token.getLocation())) {
        error = token.getLocation();
      }
      if (token.is(tok::raw_identifier) && !isMember) {
        addIfLost(token, mentions);
      } else if (token.isOneOf(tok::semi, tok::l_brace, tok::r_brace)) {
        if (error.isValid() && !mentions.empty()) {
          insertAt(error, mentions);
        }
        mentions.clear();
        error = {};
      }
      isMember = token.isOneOf(tok::period, tok::arrow, tok::coloncolon);
    }
  }

private:
  void remember(Stmt &node) {
    if (const auto *use = dyn_cast<DeclRefExpr>(&node)) {
      kept_.insert(sources_.getSpellingLoc(use->getLocation()));
    } else if (auto *block = dyn_cast<CompoundStmt>(&node); block && !block->body_empty()) {
      blocks_.push_back(block);
    } else if (auto *declarations = dyn_cast<DeclStmt>(&node)) {
      for (Decl *declaration : declarations->decls()) {
        if (auto *variable = dyn_cast<VarDecl>(declaration)) {
          variables_.push_back(variable);
        }
      }
    }
  }

  void addIfLost(const Token &name, std::vector<Expr *> &mentions) const {
    if (kept_.contains(name.getLocation())) {
      return;
    }
    for (VarDecl *variable : llvm::reverse(variables_)) {
      if (variable->isInvalidDecl() || variable->getName() != name.getRawIdentifier() ||
          sources_.getFileLoc(variable->getLocation()) > name.getLocation()) {
        continue;
      }
      if (variable->getLocation() != name.getLocation()) {
        mentions.push_back(
            DeclRefExpr::Create(context_, {}, {}, variable, false, name.getLocation(),
                                variable->getType().getNonReferenceType(), VK_LValue));
      }
      return;
    }
  }

  void insertAt(Location place, ArrayRef<Expr *> mentions) {
    const auto endOf = [&](const Stmt *node) {
      return sources_.getExpansionRange(node->getEndLoc()).getEnd();
    };
    for (CompoundStmt *block : llvm::reverse(blocks_)) {
      if (place < sources_.getExpansionLoc(block->getBeginLoc()) || endOf(block) < place) {
        continue;
      }
      // A block cannot grow, so a neighbouring statement shares its slot.
      Stmt **next = llvm::find_if(block->body(), [&](Stmt *node) { return place <= endOf(node); });
      const bool isLast = next == block->body_end();
      Stmt *&slot = isLast ? next[-1] : *next;
      Stmt *lost = RecoveryExpr::Create(context_, context_.DependentTy, place, place, mentions);
      slot = CompoundStmt::Create(context_, {isLast ? slot : lost, isLast ? lost : slot}, {},
                                  slot->getBeginLoc(), slot->getEndLoc());
      return;
    }
  }

  ASTContext &context_;
  const SourceManager &sources_;
  Stmt &body_;
  std::vector<VarDecl *> variables_;
  std::vector<CompoundStmt *> blocks_; ///< Outer ones before inner ones.
  llvm::DenseSet<Location> errorPlaces_;
  llvm::DenseSet<Location> kept_;
};

} // namespace

void recoverHostFunction(FunctionDecl &function, const std::vector<CompileError> &errors,
                         Sema &sema) {
  Stmt *body = function.doesThisDeclarationHaveABody() ? function.getBody() : nullptr;
  if (body == nullptr || function.hasAttr<CUDADeviceAttr>() || function.hasAttr<CUDAGlobalAttr>()) {
    return;
  }
  if (!function.isTemplated()) {
    forEachNode(body, [&](Stmt &node) {
      if (isa<CUDAKernelCallExpr, RecoveryExpr>(node) && !node.children().empty()) {
        if (Expr *kernel = resolveKernel(*node.child_begin(), sema)) {
          *node.child_begin() = kernel;
        }
      }
    });
  }
  const bool holdsError = llvm::any_of(errors, [&](const CompileError &error) {
    return body->getBeginLoc() < error.place && error.place < body->getEndLoc();
  });
  if (holdsError && body->getBeginLoc().isFileID() && body->getEndLoc().isFileID()) {
    LostMentions(function, errors).restore();
  }
}

void poisonBrokenAliases(Sema &sema) {
  for (Decl *declaration : sema.getCurScope()->decls()) {
    auto *alias = dyn_cast<TypedefNameDecl>(declaration);
    if (alias != nullptr && alias->isInvalidDecl() && !alias->getUnderlyingType()->isRecordType()) {
      ASTContext &context = sema.Context;
      const QualType unknown =
          context.getCanonicalTagType(context.buildImplicitRecord(alias->getName()));
      alias->setTypeSourceInfo(context.getTrivialTypeSourceInfo(unknown, alias->getLocation()));
    }
  }
}

} // namespace smemlint::frontend
