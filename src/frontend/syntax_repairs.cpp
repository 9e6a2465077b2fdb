#include "frontend/error_log.h"
#include "frontend/repairs.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

namespace smemlint::frontend {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;
using clang::Token;

/// What Clang says when it has read the `<` after a dependent template's name as a comparison.
constexpr unsigned kMisreadTemplate[] = {diag::err_bound_member_function,
                                         diag::err_expected_expression,
                                         diag::err_expected_lparen_after_type,
                                         diag::err_member_call_without_object,
                                         diag::err_no_member,
                                         diag::err_ovl_unresolvable,
                                         diag::err_ref_non_value,
                                         diag::err_template_kw_missing,
                                         diag::err_template_missing_args,
                                         diag::err_typecheck_invalid_operands,
                                         diag::err_typename_missing_template,
                                         diag::err_unexpected_typedef};

bool endsStatement(const Token &token) {
  return token.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::eof);
}

llvm::ArrayRef<Token> statementAround(const Token *token) {
  const Token *begin = token;
  while (!endsStatement(begin[-1])) {
    --begin;
  }
  while (!endsStatement(*token)) {
    ++token;
  }
  return {begin, token};
}

unsigned openingAngles(const Token &token) {
  return token.isOneOf(tok::less, tok::lessless, tok::lesslessless) ? token.getLength() : 0;
}

unsigned closingAngles(const Token &token) {
  return token.isOneOf(tok::greater, tok::greatergreater, tok::greatergreatergreater)
             ? token.getLength()
             : 0;
}

/// The token after the template arguments that begin at `open`; null if they look like none.
const Token *afterArguments(const Token *open) {
  int depth = 0;
  for (; !endsStatement(*open) && !open->isOneOf(tok::ampamp, tok::pipepipe, tok::r_paren);
       ++open) {
    open = open->is(tok::l_paren) ? closingParenthesis(open) : open;
    if (open->is(tok::eof)) {
      break;
    }
    depth += static_cast<int>(open->is(tok::less)) - static_cast<int>(closingAngles(*open));
    if (depth <= 0) {
      return open + 1;
    }
  }
  return nullptr;
}

/// `tile.at<true>(i)` and `Map::index<N>(i)`, where `tile` and `Map` are dependent.
void addTemplateKeywords(const Token *error, SourceEdits &edits) {
  for (const Token &token : statementAround(error)) {
    const Token *name = &token + 1;
    if (!token.isOneOf(tok::period, tok::arrow, tok::coloncolon) ||
        name->isNot(tok::raw_identifier) || isWord(*name, "operator") || name[1].isNot(tok::less)) {
      continue;
    }
    const Token *next = afterArguments(name + 1);
    if (next != nullptr && (token.is(tok::coloncolon) || next->is(tok::l_paren))) {
      edits.insertBefore(*name, "template ");
    }
  }
}

/// `Traits::Cell *cell = ...`, which Clang reads as a product with an undeclared name.
void addTypenameToDeclaration(const Token *name, SourceEdits &edits) {
  const llvm::ArrayRef<Token> statement = statementAround(name);
  const Token *first = statement.begin();
  if (name - first >= 4 && name[-1].isOneOf(tok::star, tok::amp) && name[-3].is(tok::coloncolon) &&
      name[1].isOneOf(tok::equal, tok::semi) && first[1].isOneOf(tok::coloncolon, tok::less)) {
    edits.insertBefore(*first, "typename ");
  }
}

/// Joins the three angles that begin at `first`, and returns the token after them. Returns null,
/// and changes nothing, unless they are followed by `next`.
const Token *joinAngles(const Token *first, unsigned (*angles)(const Token &),
                        llvm::function_ref<bool(const Token &)> next, SourceEdits &edits) {
  const Token *end = first;
  unsigned count = 0;
  for (; angles(*end) != 0; ++end) {
    count += angles(*end);
  }
  if (count != 3 || !next(*end)) {
    return nullptr;
  }
  if (end - first > 1) {
    edits.replace(*first, openingAngles(*first) != 0 ? "<<<" : ">>>");
    for (const Token &rest : llvm::make_range(first + 1, end)) {
      edits.replace(rest, "");
    }
  }
  return end;
}

/// `kernel << <1, 32 >> > (data)`, as some formatters leave it.
void joinLaunchBrackets(const Token *error, SourceEdits &edits) {
  for (const Token &token : statementAround(error)) {
    const Token *inside = joinAngles(
        &token, openingAngles, [&](const Token &) { return !isWord((&token)[-1], "operator"); },
        edits);
    while (inside != nullptr && !inside->isOneOf(tok::semi, tok::eof) &&
           joinAngles(
               inside, closingAngles, [](const Token &next) { return next.is(tok::l_paren); },
               edits) == nullptr) {
      ++inside;
    }
  }
}

/// nvcc looks at an `asm` only if it is compiled. If this one is, it becomes an unknown call.
void replaceAsm(const Token *error, SourceEdits &edits) {
  const llvm::ArrayRef<Token> statement = statementAround(error);
  const Token *keyword = llvm::find_if(statement, [](const Token &token) {
    return isWord(token, "asm") || isWord(token, "__asm") || isWord(token, "__asm__");
  });
  const Token *open = std::find_if(keyword, statement.end(),
                                   [](const Token &token) { return token.is(tok::l_paren); });
  if (open == statement.end() || closingParenthesis(open)->is(tok::eof)) {
    return;
  }
  edits.replace(*keyword, "ill_formed_asm_statement()");
  for (const Token &token : llvm::make_range(keyword + 1, closingParenthesis(open) + 1)) {
    edits.replace(token, "");
  }
}

/// nvcc counts in bytes on a `void *`, as GCC does.
void wrapVoidPointers(const clang::Diagnostic &diagnostic, clang::Sema &sema, SourceEdits &edits) {
  const clang::SourceManager &sources = sema.getSourceManager();
  for (const clang::CharSourceRange &operand : diagnostic.getRanges()) {
    const Token *first = edits.tokenAt(operand.getBegin());
    const Token *last = edits.tokenAt(operand.getEnd());
    if (first != nullptr && last != nullptr &&
        sources.getFileID(operand.getBegin()) == sources.getFileID(operand.getEnd())) {
      edits.insertBefore(*first, "__smemlint_bytes(");
      edits.insertAfter(*last, ")");
    }
  }
}

/// `tile.kRows` is a constant to nvcc though `tile` is a reference, as it is from C++23 on. An
/// object of the same type, whose value nobody knows, takes the place of the reference.
void replaceReference(const clang::Diagnostic &note, const Token &name, SourceEdits &edits) {
  const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(declarationArgument(note, 0));
  if (variable != nullptr && variable->getType()->isReferenceType() &&
      isWord(name, variable->getName())) {
    edits.replace(name, ("(__smemlint_unknown<decltype(" + variable->getName() + ")>)").str());
  }
}

} // namespace

void repairSyntax(const clang::Diagnostic &diagnostic, clang::Sema &sema, SourceEdits &edits) {
  const unsigned id = diagnostic.getID();
  if (id == diag::err_asm_invalid_escape || id == diag::err_asm_invalid_operand_number ||
      id == diag::err_asm_unknown_symbolic_operand_name) {
    // Its text may have been rewritten on the way to the parser, and so be spelt in no file.
    const Token *spelt = edits.tokenAt(diagnostic.getLocation());
    const clang::SourceLocation use = sema.getSourceManager().getFileLoc(diagnostic.getLocation());
    if (const Token *text = spelt != nullptr ? spelt : edits.tokenAt(use)) {
      replaceAsm(text, edits);
    }
    return;
  }
  const bool isNote = sema.getDiagnostics().getDiagnosticIDs()->isNote(id);
  if (isNote && id != diag::note_constexpr_function_param_value_unknown &&
      id != diag::note_constexpr_var_init_non_constant) {
    return;
  }
  const Token *token = edits.tokenAt(diagnostic.getLocation());
  if (token == nullptr) {
    return;
  }
  const bool inTemplate = sema.CurContext->isDependentContext() || sema.inTemplateInstantiation();
  if (isNote) {
    replaceReference(diagnostic, *token, edits);
  } else if (id == diag::err_typename_missing ||
             id == diag::err_template_arg_must_be_type_suggest) {
    if (!token[-1].is(tok::coloncolon)) {
      edits.insertBefore(*token, "typename ");
    }
  } else if (id == diag::err_typecheck_pointer_arith_void_type) {
    wrapVoidPointers(diagnostic, sema, edits);
  } else if (isWord(*token, "alignas") &&
             (id == diag::err_attribute_not_type_attr || id == diag::err_attributes_not_allowed)) {
    edits.replace(*token, "__align__"); // This one may stand anywhere in a declaration.
  } else if (inTemplate && id == diag::err_undeclared_var_use) {
    addTypenameToDeclaration(token, edits);
  } else {
    joinLaunchBrackets(token, edits);
    if (inTemplate && llvm::is_contained(kMisreadTemplate, id)) {
      addTemplateKeywords(token, edits);
    }
  }
}

} // namespace smemlint::frontend
