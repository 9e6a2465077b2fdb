#include "driver/editor.h"

#include "driver/project.h"
#include "smemlint/lsp/server.h"

namespace smemlint::driver {
namespace {

/// One open file's project, which its fixes need after the check.
struct OpenFile {
  Options options;
  std::optional<Project> project;

  [[nodiscard]] RunOptions until(const lsp::IsCancelled &isCancelled) const {
    RunOptions run = options.run; // With no cache: each text is analysed once.
    run.isCancelled = isCancelled;
    return run;
  }
};

/// Plans afresh each time, so that a changed database or configuration counts at once.
llvm::Expected<lsp::Lint> lintFile(const Options &options, const std::string &file,
                                   const workflow::Buffers &unsaved, lsp::Pass pass,
                                   const lsp::IsCancelled &isCancelled) {
  const auto open = std::make_shared<OpenFile>(options);
  open->options.inputs.paths = {file};
  open->options.inputs.fromEditor = true;
  open->options.allowEmpty = true;
  open->options.proofs = pass == lsp::Pass::Thorough;
  if (llvm::Error error = Project::open(open->options, unsaved).moveInto(open->project)) {
    return error;
  }
  auto analysis = open->project->check(open->until(isCancelled));
  if (!analysis) {
    return analysis.takeError();
  }
  return lsp::Lint{std::move(analysis->report), open->project->filesRead(), open->options.proofs,
                   [open](const Finding &finding, const lsp::IsCancelled &isOutdated) {
                     return open->project->fixVerifier(open->until(isOutdated)).verify(finding);
                   }};
}

} // namespace

ExitStatus serveEditor(const Options &options) {
  const lsp::Linter linter = [&](const auto &file, const auto &unsaved, lsp::Pass pass,
                                 const auto &isCancelled) {
    auto lint = lintFile(options, file, unsaved, pass, isCancelled);
    return lint ? std::move(*lint)
                : lsp::Lint{{.errors = {{{}, llvm::toString(lint.takeError()), /*fatal=*/true}}}};
  };
  return static_cast<ExitStatus>(lsp::serve(stdin, llvm::outs(), linter, version()));
}

} // namespace smemlint::driver
