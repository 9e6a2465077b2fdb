#include "frontend/compiler_macros.h"

#include "frontend/file_system.h"

#include <clang/Lex/Preprocessor.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

/// Projects carry copies of CCCL, so these count wherever they are.
constexpr llvm::StringLiteral kPlatformFolders[] = {"/cub/", "/cuda/__", "/cuda/std/",
                                                    "/nv/",  "/thrust/", "/include/c++/"};
constexpr llvm::StringLiteral kNvccMacros[] = {"__NVCC__", "__NVCC_DIAG_PRAGMA_SUPPORT__",
                                               "__CUDACC_DEVICE_ATOMIC_BUILTINS__"};
constexpr llvm::StringLiteral kClangMacro = "__CUDA__";

class MacroSwitch : public clang::PPCallbacks {
public:
  MacroSwitch(clang::Preprocessor &preprocessor, CompilerIdentity identity)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()),
        identity_(std::move(identity)) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override {
    const StringRef path = sources_.getFilename(location);
    showsNvcc_ = sources_.isWrittenInMainFile(location) ||
                 (!path.empty() && !identity_.isPlatformFile(path));
    for (const StringRef name : kNvccMacros) {
      setDefined(name, showsNvcc_, location);
    }
    // Clang defines its own in text that has no path.
    if (identity_.hidesCudaMacro && !path.empty()) {
      setDefined(kClangMacro, !showsNvcc_, location);
    }
  }

  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override {
    if (showsNvcc_ && name.getIdentifierInfo()->getName() == kClangMacro) {
      identity_.hidesCudaMacro = false;
    }
  }

private:
  void setDefined(StringRef name, bool defined, clang::SourceLocation location) {
    clang::IdentifierInfo *identifier = preprocessor_.getIdentifierInfo(name);
    llvm::BumpPtrAllocator &allocator = preprocessor_.getPreprocessorAllocator();
    if (defined == preprocessor_.isMacroDefined(identifier)) {
      return;
    }
    if (!defined) {
      preprocessor_.appendMacroDirective(identifier,
                                         new (allocator) clang::UndefMacroDirective(location));
      return;
    }
    clang::Token one;
    one.startToken();
    one.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString("1", one);
    clang::MacroInfo *macro = preprocessor_.AllocateMacroInfo(location);
    macro->setTokens(one, allocator);
    macro->setDefinitionEndLoc(location);
    preprocessor_.appendDefMacroDirective(identifier, macro);
  }

  clang::Preprocessor &preprocessor_;
  const clang::SourceManager &sources_;
  CompilerIdentity identity_;
  bool showsNvcc_ = false;
};

} // namespace

bool CompilerIdentity::isPlatformFile(StringRef path) const {
  return path.starts_with(kBuiltinFolder) ||
         llvm::any_of(platformFolders,
                      [&](StringRef folder) { return path.starts_with(folder); }) ||
         llvm::any_of(kPlatformFolders, [&](StringRef name) { return path.contains(name); });
}

void showCompilerMacros(clang::Preprocessor &preprocessor, const CompilerIdentity &identity) {
  if (identity.asNvcc) {
    preprocessor.addPPCallbacks(std::make_unique<MacroSwitch>(preprocessor, identity));
  }
}

} // namespace smemlint::frontend
