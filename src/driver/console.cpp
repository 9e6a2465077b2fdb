#include "driver/console.h"

#include "report/snippet.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace smemlint::driver {
namespace {

constexpr llvm::StringLiteral kEraseLine = "\r\033[K";
constexpr size_t kMaxNameBytes = 56;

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
  if (total > 1 && llvm::sys::Process::StandardErrHasColors()) {
    shown_ = true;
    llvm::errs() << kEraseLine << '[' << done << '/' << total << "] "
                 << report::printable(llvm::sys::path::filename(file).take_front(kMaxNameBytes));
  }
}

} // namespace smemlint::driver
