#pragma once

#include <llvm/Support/Error.h>

#include <chrono>
#include <string>

namespace smemlint::driver {

/// Writes to standard output, and reports a failure such as a full disk.
llvm::Error print(llvm::StringRef text);

/// One line on standard error, such as `smemlint: note: ...`.
void say(llvm::StringRef label, const std::string &message);

/// Whether text on standard output is coloured under this `--color` value.
bool wantsColour(const std::string &choice);

/// The count of files done, on standard error. A terminal gets one line that is erased on
/// destruction, a CI log gets a line now and then, and anything else gets nothing.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine();

  void show(size_t done, size_t total, const std::string &file);

private:
  using Clock = std::chrono::steady_clock;

  bool shown_ = false;
  size_t loggedPart_ = SIZE_MAX;
  Clock::time_point loggedAt_;
};

} // namespace smemlint::driver
