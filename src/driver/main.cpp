#include "driver/console.h"
#include "driver/editor.h"
#include "driver/help.h"
#include "driver/lint.h"

namespace smemlint::driver {
namespace {

llvm::Expected<ExitStatus> show(llvm::Expected<std::string> text) {
  if (llvm::Error error = text ? print(*text) : text.takeError()) {
    return error;
  }
  return ExitStatus::Clean;
}

llvm::Expected<ExitStatus> run(int argc, char **argv) {
  llvm::Expected<Options> options = parseCommandLine(argc, argv);
  if (!options) {
    return options.takeError();
  }
  switch (options->action) {
  case Options::Action::Help:
    return show(helpText());
  case Options::Action::Version:
    return show(versionText());
  case Options::Action::ListChecks:
    return show(listChecks(options->checks));
  case Options::Action::Explain:
    return show(explainRule(options->subject));
  case Options::Action::Generate:
    return show(options->subject == "man" ? manualPage() : completionScript(options->subject));
  case Options::Action::Serve:
    return serveEditor(*options);
  case Options::Action::Lint:
    break;
  }
  return lint(*options);
}

} // namespace
} // namespace smemlint::driver

int main(int argc, char **argv) {
  using smemlint::driver::ExitStatus;
  llvm::Expected<ExitStatus> status = smemlint::driver::run(argc, argv);
  if (!status) {
    smemlint::driver::say("error", llvm::toString(status.takeError()));
    return static_cast<int>(ExitStatus::NotDone);
  }
  return static_cast<int>(*status);
}
