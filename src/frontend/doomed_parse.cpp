#include "frontend/doomed_parse.h"

#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace smemlint::frontend {
namespace {

/// About a second's work. A short parse goes to its end, and so finds all its repairs at once.
constexpr uint64_t kStepsBetweenQuestions = 200'000;

class Cutter : public clang::TemplateInstantiationCallback {
public:
  Cutter(clang::Sema &sema, std::function<bool()> isDoomed, bool &cutShort)
      : sema_(sema), isDoomed_(std::move(isDoomed)), cutShort_(cutShort) {}

  void initialize(const clang::Sema &) override {}
  void finalize(const clang::Sema &) override {}
  void atTemplateEnd(const clang::Sema &, const clang::Sema::CodeSynthesisContext &) override {}

  void atTemplateBegin(const clang::Sema &, const clang::Sema::CodeSynthesisContext &) override {
    cutShort_ = cutShort_ || (++steps_ % kStepsBetweenQuestions == 0 && isDoomed_());
    if (cutShort_) {
      sema_.PendingInstantiations.clear();
    }
  }

private:
  clang::Sema &sema_;
  std::function<bool()> isDoomed_;
  bool &cutShort_;
  uint64_t steps_ = 0;
};

} // namespace

void cutShortIf(clang::Sema &sema, std::function<bool()> isDoomed, bool &cutShort) {
  sema.TemplateInstCallbacks.push_back(
      std::make_unique<Cutter>(sema, std::move(isDoomed), cutShort));
}

} // namespace smemlint::frontend
