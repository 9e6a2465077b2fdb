#include "checks/ast_scope.h"
#include "checks/check.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>

namespace smemlint::checks {
namespace {

/// Shows the checks every statement of the user's functions: templates as written, and then their
/// instances, in which dependent types are known.
class Walker {
public:
  explicit Walker(const clang::ASTContext &context) : context_(context) {}

  void walk(const clang::Decl *declaration) {
    if (declaration == nullptr || declaration->isInvalidDecl() || !isUsers(*declaration)) {
      return;
    }
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      if (function->doesThisDeclarationHaveABody()) {
        walkBody(*function);
      }
    } else if (const auto *functions = llvm::dyn_cast<clang::FunctionTemplateDecl>(declaration)) {
      walkTemplate(*functions);
    } else if (const auto *classes = llvm::dyn_cast<clang::ClassTemplateDecl>(declaration)) {
      walkTemplate(*classes);
    } else if (const auto *friendship = llvm::dyn_cast<clang::FriendDecl>(declaration)) {
      if (llvm::isa_and_nonnull<clang::FunctionDecl>(friendship->getFriendDecl())) {
        walk(friendship->getFriendDecl());
      }
    } else if (const auto *scope = llvm::dyn_cast<clang::DeclContext>(declaration)) {
      for (const clang::Decl *member : scope->decls()) {
        walk(member);
      }
    }
  }

  std::vector<Finding> findings;

private:
  [[nodiscard]] bool isUsers(const clang::Decl &declaration) const {
    const clang::SourceLocation location = declaration.getLocation();
    const clang::SourceManager &sources = context_.getSourceManager();
    return location.isValid() && !sources.isInSystemHeader(sources.getExpansionLoc(location));
  }

  template <class Template> void walkTemplate(const Template &pattern) {
    walk(pattern.getTemplatedDecl());
    if (pattern.isThisDeclarationADefinition() || pattern.getInstantiatedFromMemberTemplate()) {
      for (const auto *instance : pattern.specializations()) {
        walk(instance);
      }
    }
  }

  void walkBody(const clang::FunctionDecl &function) {
    std::vector<std::pair<const clang::Stmt *, const clang::Stmt *>> pending{
        {function.getBody(), nullptr}};
    while (!pending.empty()) {
      const auto [statement, parent] = pending.back();
      pending.pop_back();
      if (statement != nullptr && !llvm::isa<clang::RecoveryExpr>(statement)) {
        inspect({context_, function, parent}, *statement);
        for (const clang::Stmt *child : statement->children()) {
          pending.emplace_back(child, statement);
        }
      }
    }
  }

  void inspect(const AstScope &scope, const clang::Stmt &statement) {
    for (const RegisteredCheck &rule : registry()) {
      if (rule.check.inspect == nullptr) {
        continue;
      }
      for (Finding &finding : rule.check.inspect(scope, statement)) {
        finding.rule = rule.name;
        if (scope.function.hasAttr<clang::CUDAGlobalAttr>()) {
          finding.kernel = scope.function.getQualifiedNameAsString();
        }
        findings.push_back(std::move(finding));
      }
    }
  }

  const clang::ASTContext &context_;
};

} // namespace

SourceLocation AstScope::locate(clang::SourceLocation location) const {
  const clang::SourceManager &sources = context.getSourceManager();
  location = sources.getFileLoc(location);
  llvm::SmallString<256> path(sources.getFilename(location));
  sources.getFileManager().makeAbsolutePath(path);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return {path.str().str(), sources.getSpellingLineNumber(location),
          sources.getSpellingColumnNumber(location)};
}

std::string AstScope::textOf(clang::SourceRange range) const {
  return clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(range),
                                     context.getSourceManager(), context.getLangOpts())
      .str();
}

std::vector<Finding> checkAst(clang::ASTContext &context) {
  Walker walker(context);
  // What a precompiled header holds is not loaded for this.
  for (const clang::Decl *declaration : context.getTranslationUnitDecl()->noload_decls()) {
    walker.walk(declaration);
  }
  return mergeFindings(std::move(walker.findings));
}

} // namespace smemlint::checks
