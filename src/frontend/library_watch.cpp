#include "frontend/library_watch.h"

#include "frontend/file_system.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::frontend {
namespace {

using clang::MacroDefinition;
using clang::Token;
using llvm::StringRef;
using Place = clang::SourceLocation;

constexpr llvm::StringLiteral kOptionPrefixes[] = {"_CG_",    "_CCCL_",      "_LIBCUDACXX_",
                                                   "__CUDA_", "CCCL_",       "CUB_",
                                                   "CUDA_",   "LIBCUDACXX_", "THRUST_"};

class LibraryWatch : public clang::PPCallbacks {
public:
  LibraryWatch(clang::Preprocessor &preprocessor, const CompilerIdentity &identity, bool &noticed)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), identity_(identity),
        noticed_(noticed) {}

  void InclusionDirective(Place hash, const Token &, StringRef, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef file, StringRef, StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override {
    if (file && isProjects(hash)) {
      included_.insert(&file->getFileEntry());
    }
  }

  void MacroDefined(const Token &name, const clang::MacroDirective *macro) override {
    if (macro->getMacroInfo()->isObjectLike()) {
      change(name);
    }
  }
  void MacroUndefined(const Token &name, const MacroDefinition &,
                      const clang::MacroDirective *) override {
    change(name);
  }
  void Defined(const Token &name, const MacroDefinition &macro, clang::SourceRange) override {
    ask(name, macro);
  }
  void Ifdef(Place, const Token &name, const MacroDefinition &macro) override { ask(name, macro); }
  void Ifndef(Place, const Token &name, const MacroDefinition &macro) override { ask(name, macro); }
  void MacroExpands(const Token &name, const MacroDefinition &macro, clang::SourceRange,
                    const clang::MacroArgs *) override {
    if (preprocessor_.isParsingIfOrElifDirective() && name.getLocation().isFileID()) {
      ask(name, macro);
    }
  }

private:
  [[nodiscard]] bool isProjects(Place place) const {
    const StringRef path = sources_.getFilename(place);
    return path == kMacroFile || (!path.empty() && !identity_.isPlatformFile(path));
  }

  [[nodiscard]] bool isToolkits(Place place) const {
    return identity_.isPlatformFile(sources_.getFilename(place));
  }

  void change(const Token &name) {
    const clang::IdentifierInfo &identifier = *name.getIdentifierInfo();
    noticed_ |= identifier.isFromAST() && isProjects(name.getLocation()) &&
                llvm::any_of(kOptionPrefixes, [&](StringRef prefix) {
                  return identifier.getName().starts_with(prefix);
                });
  }

  void ask(const Token &name, const MacroDefinition &macro) {
    const clang::MacroInfo *asked = macro.getMacroInfo();
    const Place place = asked != nullptr ? asked->getDefinitionLoc() : Place();
    if (place.isInvalid() || !sources_.isLoadedSourceLocation(place) ||
        !isProjects(name.getLocation()) || !isToolkits(place)) {
      return;
    }
    const clang::MacroInfo *start =
        preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo("SMEMLINT_TOOLKIT_LIBRARIES"));
    if (start == nullptr || !sources_.isBeforeInTranslationUnit(start->getDefinitionLoc(), place)) {
      return;
    }
    bool included = false;
    for (clang::FileID file = sources_.getFileID(place); file.isValid() && !included;
         file = sources_.getFileID(sources_.getIncludeLoc(file))) {
      included = included_.contains(sources_.getFileEntryForID(file));
    }
    noticed_ |= !included;
  }

  clang::Preprocessor &preprocessor_;
  const clang::SourceManager &sources_;
  const CompilerIdentity &identity_;
  bool &noticed_;
  llvm::DenseSet<const clang::FileEntry *> included_;
};

} // namespace

void watchLibraries(clang::Preprocessor &preprocessor, const CompilerIdentity &identity,
                    bool &noticed) {
  preprocessor.addPPCallbacks(std::make_unique<LibraryWatch>(preprocessor, identity, noticed));
}

} // namespace smemlint::frontend
