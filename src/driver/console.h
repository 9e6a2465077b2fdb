#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace smemlint::driver {

/// Writes to standard output, and reports a failure such as a full disk.
llvm::Error print(llvm::StringRef text);

/// One line on standard error, such as `smemlint: note: ...`.
void say(llvm::StringRef label, const std::string &message);

/// Whether text on standard output is coloured under this `--color` value.
bool wantsColour(const std::string &choice);

/// The count of files done, on standard error if that is a terminal. Erased on destruction.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine();

  void show(size_t done, size_t total, const std::string &file);

private:
  bool shown_ = false;
};

} // namespace smemlint::driver
