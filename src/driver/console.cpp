#include "driver/console.h"

#include "smemlint/report/formats.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace smemlint::driver {
namespace {

constexpr llvm::StringLiteral kEraseLine = "\r\033[K";
constexpr size_t kMaxNameBytes = 56;
constexpr size_t kLogLinesPerRun = 10;
constexpr std::chrono::seconds kLongestSilence(30);

/// By the variables that CI services set: most of them, Azure Pipelines, and older Jenkins.
bool runsInCi() {
  return llvm::any_of(std::array{"CI", "TF_BUILD", "JENKINS_URL"}, [](const char *name) {
    return !llvm::is_contained({"", "0", "false"}, llvm::sys::Process::GetEnv(name).value_or(""));
  });
}

} // namespace

llvm::Error print(llvm::StringRef text) {
  llvm::raw_fd_ostream &out = llvm::outs();
  out << text;
  out.flush();
  if (const std::error_code error = out.error()) {
    out.clear_error();
    return llvm::createStringError("cannot write to standard output: " + error.message());
  }
  return llvm::Error::success();
}

void say(llvm::StringRef label, const std::string &message) {
  llvm::errs() << "smemlint: " + label.str() + ": " + report::printable(message) + '\n';
}

bool wantsColour(const std::string &choice) {
  return choice == "always" || (choice == "auto" && llvm::sys::Process::StandardOutHasColors() &&
                                llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty());
}

ProgressLine::~ProgressLine() {
  if (shown_) {
    llvm::errs() << kEraseLine;
  }
}

void ProgressLine::show(size_t done, size_t total, const std::string &file) {
  if (total < 2) {
    return;
  }
  const std::string line = '[' + std::to_string(done) + '/' + std::to_string(total) + "] " +
                           llvm::sys::path::filename(file).take_front(kMaxNameBytes).str();
  if (runsInCi()) {
    const size_t part = done * kLogLinesPerRun / total;
    if (part != loggedPart_ || Clock::now() - loggedAt_ > kLongestSilence) {
      say("progress", line);
      loggedPart_ = part;
      loggedAt_ = Clock::now();
    }
  } else if (llvm::sys::Process::StandardErrHasColors()) {
    shown_ = true;
    llvm::errs() << kEraseLine << report::printable(line);
  }
}

} // namespace smemlint::driver
