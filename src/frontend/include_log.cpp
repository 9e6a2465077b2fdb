#include "frontend/include_log.h"

#include "frontend/file_system.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StableHashing.h>

namespace smemlint::frontend {

namespace tok = clang::tok;
using clang::MacroDefinition;
using clang::Token;
using llvm::StringRef;
using Place = clang::SourceLocation;

class IncludeLog::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(IncludeLog &log, const clang::SourceManager &sources, size_t skippedBytes)
      : log_(log), sources_(sources), skippedBytes_(skippedBytes) {}

  void FileChanged(Place place, FileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    const StringRef path = sources_.getFilename(place);
    log_.owner_ = clang::SrcMgr::isSystem(kind)                      ? Owner::System
                  : path.empty() || path.starts_with(kBuiltinFolder) ? Owner::Smemlint
                  : sources_.isWrittenInMainFile(place)              ? Owner::MainFile
                                                                     : Owner::Project;
    if (reason == EnterFile && log_.owner_ == Owner::System && !log_.ended_) {
      (inLeading_ ? log_.leadingSystemBytes : log_.listedSystemBytes) +=
          sources_.getFileIDSize(sources_.getFileID(place));
    }
  }

  void InclusionDirective(Place hash, const Token &, StringRef name, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef file, StringRef, StringRef,
                          const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    if (log_.ended_ || log_.owner_ < Owner::Project || !clang::SrcMgr::isSystem(kind)) {
      return;
    }
    inLeading_ = log_.owner_ == Owner::MainFile && sources_.getFileOffset(hash) < skippedBytes_;
    if (inLeading_) {
      return;
    }
    log_.ended_ = !file || log_.depth_ != 0 || log_.inDeclaration_;
    if (!log_.ended_) {
      const std::string before = log_.entries.empty() ? "" : log_.entries.back().directives;
      log_.entries.push_back({before + "#include <" + name.str() + ">\n", log_.digest_});
    }
  }

  void MacroDefined(const Token &name, const clang::MacroDirective *macro) override {
    if (changes(name)) {
      for (const Token &token : macro->getMacroInfo()->tokens()) {
        log_.absorb(token);
      }
    }
  }
  void MacroUndefined(const Token &name, const MacroDefinition &old,
                      const clang::MacroDirective *) override {
    // A later system header might use it, and nothing would tell.
    log_.ended_ |= log_.owner_ >= Owner::Project && old &&
                   !log_.projectMacros_.contains(name.getIdentifierInfo());
    changes(name);
  }
  void MacroExpands(const Token &name, const MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    meet(name);
  }
  void Defined(const Token &name, const MacroDefinition &, clang::SourceRange) override {
    meet(name);
  }
  void Ifdef(Place, const Token &name, const MacroDefinition &) override { meet(name); }
  void Ifndef(Place, const Token &name, const MacroDefinition &) override { meet(name); }
  void Elifdef(Place, const Token &name, const MacroDefinition &) override { meet(name); }
  void Elifndef(Place, const Token &name, const MacroDefinition &) override { meet(name); }
  /// The project's pragmas, such as `pack`, may apply to what it includes next.
  void PragmaDirective(Place place, clang::PragmaIntroducerKind) override {
    if (!log_.ended_ && log_.owner_ >= Owner::Project) {
      const auto [file, offset] = sources_.getDecomposedSpellingLoc(place);
      const StringRef line = sources_.getBufferData(file).substr(offset).split('\n').first;
      log_.ended_ = !line.contains("once") && !line.contains("diagnostic") && log_.depth_ == 0;
    }
  }

private:
  /// Returns whether it is the project that changes the macro.
  bool changes(const Token &name) {
    meet(name);
    if (log_.ended_ || log_.owner_ < Owner::Project) {
      return false;
    }
    log_.projectMacros_.insert(name.getIdentifierInfo());
    log_.absorb("#");
    log_.absorb(name);
    return true;
  }

  void meet(const Token &name) {
    if (!log_.ended_ && log_.owner_ == Owner::System &&
        log_.projectMacros_.contains(name.getIdentifierInfo())) {
      log_.entries.resize(std::max<size_t>(log_.entries.size(), 1) - 1);
      log_.ended_ = true;
    }
  }

  IncludeLog &log_;
  const clang::SourceManager &sources_;
  size_t skippedBytes_;
  bool inLeading_ = false;
};

void IncludeLog::attach(clang::Preprocessor &preprocessor, size_t skippedBytes) {
  ended_ = false;
  preprocessor.addPPCallbacks(
      std::make_unique<Callbacks>(*this, preprocessor.getSourceManager(), skippedBytes));
}

void IncludeLog::absorb(StringRef text) {
  digest_ = llvm::stable_hash_combine(digest_, llvm::xxh3_64bits(text));
}

void IncludeLog::absorb(const Token &token) {
  if (token.isLiteral() && token.getLiteralData() != nullptr) {
    absorb({token.getLiteralData(), token.getLength()});
  } else if (!token.isAnnotation() && token.getIdentifierInfo() != nullptr) {
    absorb(token.getIdentifierInfo()->getName());
  } else {
    absorb(token.getName());
  }
}

void IncludeLog::onToken(const Token &token) {
  ended_ |= owner_ == Owner::MainFile;
  if (!ended_ && owner_ == Owner::Project && !token.isAnnotation()) {
    absorb(token);
    depth_ += static_cast<int>(token.is(tok::l_brace)) - static_cast<int>(token.is(tok::r_brace));
    inDeclaration_ = !token.isOneOf(tok::semi, tok::r_brace);
  }
}

} // namespace smemlint::frontend
