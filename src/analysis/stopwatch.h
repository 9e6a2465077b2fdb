#pragma once

#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <cstdlib>
#include <string>

namespace smemlint::analysis {

/// Prints the time of each step if SMEMLINT_TIMING is set.
class Stopwatch {
public:
  void lap(const char *step, const std::string &subject) {
    const auto now = std::chrono::steady_clock::now();
    if (enabled_) {
      const std::chrono::duration<double, std::milli> elapsed = now - start_;
      llvm::errs() << llvm::format("timing: %9.1f ms %-9s %s\n", elapsed.count(), step,
                                   subject.c_str());
    }
    start_ = now;
  }

private:
  bool enabled_ = std::getenv("SMEMLINT_TIMING") != nullptr;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace smemlint::analysis
