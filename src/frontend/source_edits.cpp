#include "frontend/source_edits.h"

#include "frontend/file_system.h"
#include "frontend/paths.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>
#include <clang/Tooling/Core/Replacement.h>

namespace smemlint::frontend {

namespace tok = clang::tok;
using clang::Token;

const Token *SourceEdits::tokenAt(clang::SourceLocation place) {
  const clang::SourceManager &sources = compiler_.getSourceManager();
  place = sources.getSpellingLoc(place);
  const llvm::StringRef path = place.isValid() ? sources.getFilename(place) : "";
  const clang::FileID file = sources.getFileID(place);
  if (path.empty() || (file != sources.getMainFileID() && identity_.isPlatformFile(path))) {
    return nullptr;
  }
  std::vector<Token> &tokens = tokens_[file];
  if (tokens.empty()) {
    clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, compiler_.getLangOpts());
    tokens.emplace_back();
    do {
      lexer.LexFromRawLexer(tokens.emplace_back());
    } while (tokens.back().isNot(tok::eof));
    tokens.front() = tokens.back();
  }
  const auto found =
      std::partition_point(tokens.begin() + 1, tokens.end() - 1,
                           [&](const Token &one) { return one.getEndLoc() <= place; });
  return found->is(tok::eof) ? nullptr : &*found;
}

void SourceEdits::add(clang::SourceLocation place, unsigned length, std::string text) {
  const clang::SourceManager &sources = compiler_.getSourceManager();
  changes_[absolutePath(sources.getFilename(place), directory_)].insert(
      {sources.getFileOffset(place), length, std::move(text)});
}

void SourceEdits::replace(const Token &token, std::string text) {
  const llvm::StringRef old(compiler_.getSourceManager().getCharacterData(token.getLocation()),
                            token.getLength());
  // A token at the start of a macro's line holds the backslash before it.
  const size_t kept = old.rfind('\n') + 1;
  text.resize(std::max(text.size(), old.size() - kept), ' ');
  add(token.getLocation().getLocWithOffset(static_cast<int>(kept)), old.size() - kept,
      std::move(text));
}

void SourceEdits::insertBefore(const Token &token, std::string text) {
  add(token.getLocation(), 0, std::move(text));
}

void SourceEdits::insertAfter(const Token &token, std::string text) {
  add(token.getEndLoc(), 0, std::move(text));
}

std::map<std::string, std::string> SourceEdits::apply(SourceFileSystem &files) const {
  std::map<std::string, std::string> texts;
  for (const auto &[path, changes] : changes_) {
    const auto buffer = files.getBufferForFile(path);
    if (!buffer) {
      continue;
    }
    const llvm::StringRef text = (*buffer)->getBuffer();
    clang::tooling::Replacements replacements;
    for (const Change &change : changes) {
      // One that clashes with another is found again by the next parse.
      if (change.offset + change.length <= text.size()) {
        llvm::consumeError(replacements.add({path, change.offset, change.length, change.text}));
      }
    }
    if (auto changed = llvm::expectedToOptional(applyAllReplacements(text, replacements));
        changed && *changed != text) {
      texts[path] = std::move(*changed);
    }
  }
  return texts;
}

const Token *closingParenthesis(const Token *open) {
  for (int depth = 0; open->isNot(tok::eof); ++open) {
    depth += static_cast<int>(open->is(tok::l_paren)) - static_cast<int>(open->is(tok::r_paren));
    if (depth == 0) {
      break;
    }
  }
  return open;
}

} // namespace smemlint::frontend
