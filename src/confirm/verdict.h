#pragma once

#include <cstdint>
#include <string>

namespace smemlint::confirm {

struct Verdict {
  /// Compiled is the best that --compile-only can give.
  enum class Kind : uint8_t { Confirmed, NotReproduced, CouldNotRun, Compiled };
  Kind kind = Kind::CouldNotRun;
  std::string detail; ///< The evidence, or the reason.
  std::string method; ///< What gave the evidence.
};

/// What a verdict is about: a finding, or with only `rule` set, a rule.
struct Subject {
  std::string rule;
  std::string file;
  unsigned line = 0;
  std::string kernel;
  std::string fingerprint;
};

struct Result {
  Subject subject;
  Verdict verdict;
};

} // namespace smemlint::confirm
