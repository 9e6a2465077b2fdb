#include "frontend/removed_code.h"

#include "frontend/error_log.h"
#include "frontend/kernel_head.h"
#include "frontend/source_edits.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

namespace smemlint::frontend {

namespace tok = clang::tok;
using llvm::StringRef;
using Place = clang::SourceLocation;

class RemovedCode::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(RemovedCode &code, const clang::SourceManager &sources)
      : code_(code), sources_(sources) {}

  void Else(Place place, Place opening) override { openings_[lineOf(place)] = opening; }
  void Elif(Place place, clang::SourceRange, ConditionValueKind, Place opening) override {
    openings_[lineOf(place)] = opening;
  }
  void SourceRangeSkipped(clang::SourceRange range, Place) override {
    if (!sources_.isInSystemHeader(range.getBegin())) {
      code_.parts_.push_back({range, openings_.lookup(lineOf(range.getBegin()))});
    }
  }

private:
  /// Where the line starts. Counting lines instead would index every header.
  [[nodiscard]] Place lineOf(Place place) const {
    return place.getLocWithOffset(1 - static_cast<int>(sources_.getSpellingColumnNumber(place)));
  }

  RemovedCode &code_;
  const clang::SourceManager &sources_;
  llvm::DenseMap<Place, Place> openings_;
};

void RemovedCode::attach(clang::Preprocessor &preprocessor) {
  preprocessor_ = &preprocessor;
  preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this, preprocessor.getSourceManager()));
}

StringRef RemovedCode::textOf(const Part &part) const {
  return clang::Lexer::getSourceText(clang::CharSourceRange::getCharRange(part.range),
                                     preprocessor_->getSourceManager(),
                                     preprocessor_->getLangOpts());
}

std::string RemovedCode::conditionOf(const Part &part) const {
  const clang::SourceManager &sources = preprocessor_->getSourceManager();
  const bool isAlternative = part.opening.isValid();
  const Place place = isAlternative ? part.opening : part.range.getBegin();
  const auto [file, offset] = sources.getDecomposedLoc(place);
  const StringRef line = sources.getBufferData(file).substr(offset).split('\n').first;
  const SourceLocation location = toSourceLocation(sources, place);
  return ((isAlternative ? "the alternative to '#" : "'#") +
          line.split("//").first.ltrim("# \t").rtrim() + "' at " +
          llvm::sys::path::filename(location.file) + ":" + llvm::Twine(location.line))
      .str();
}

void RemovedCode::forEachToken(const Part &part,
                               llvm::function_ref<void(const clang::Token &)> visit) const {
  const clang::SourceManager &sources = preprocessor_->getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(part.range.getBegin());
  const StringRef text = sources.getBufferData(file);
  clang::Lexer lexer(sources.getLocForStartOfFile(file), preprocessor_->getLangOpts(), text.begin(),
                     text.begin() + offset, text.end());
  clang::Token token;
  for (lexer.LexFromRawLexer(token);
       token.isNot(tok::eof) && token.getLocation() < part.range.getEnd();
       lexer.LexFromRawLexer(token)) {
    visit(token);
  }
}

std::vector<KernelReport> RemovedCode::kernels() const {
  std::vector<KernelReport> kernels;
  for (const Part &part : parts_) {
    if (!textOf(part).contains("__global__")) {
      continue;
    }
    KernelHead head;
    bool inDirective = false;
    int bodyDepth = 0;
    forEachToken(part, [&](const clang::Token &token) {
      inDirective = token.isAtStartOfLine() ? token.is(tok::hash) : inDirective;
      if (inDirective) {
        return;
      }
      if (isWord(token, "__global__")) {
        head.begin();
      } else if (const std::optional<WrittenKernel> kernel = head.follow(token)) {
        kernels.push_back(
            {kernel->name,
             toSourceLocation(preprocessor_->getSourceManager(), kernel->nameLocation),
             KernelStatus::Uninstantiated, "it is left out under " + conditionOf(part)});
        bodyDepth = 1;
      } else if (bodyDepth > 0) {
        bodyDepth += token.is(tok::l_brace) ? 1 : -static_cast<int>(token.is(tok::r_brace));
        if (isWord(token, "__shared__") || isWord(token, "__syncthreads")) {
          kernels.back().usesShared = true;
        }
      }
    });
  }
  return kernels;
}

bool RemovedCode::mentions(StringRef identifier) const {
  bool found = false;
  for (const Part &part : parts_) {
    if (!found && textOf(part).contains(identifier)) {
      forEachToken(part, [&](const clang::Token &token) { found |= isWord(token, identifier); });
    }
  }
  return found;
}

std::string RemovedCode::conditionWithin(clang::SourceRange range) const {
  const auto part = llvm::find_if(parts_, [&](const Part &candidate) {
    return range.getBegin().isFileID() && range.getEnd().isFileID() &&
           range.fullyContains(candidate.range);
  });
  return part == parts_.end() ? "" : conditionOf(*part);
}

} // namespace smemlint::frontend
