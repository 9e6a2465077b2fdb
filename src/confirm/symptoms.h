#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::confirm {

/// A source line. compute-sanitizer prints no folders, so `file` is a name alone.
struct Frame {
  std::string file;
  unsigned line = 0;
};

/// The innermost frame first.
using Stack = std::vector<Frame>;

/// Something wrong that a run showed.
struct Symptom {
  enum class Kind : uint8_t {
    Race,
    OutOfBounds,
    Misaligned,
    Uninitialized,
    Barrier,
    OtherFault, ///< An invalid access outside shared memory.
    LaunchRefused,
    EscapedPointer
  };
  Kind kind = Kind::Race;
  std::string summary;
  std::vector<Stack> accesses; ///< Two for a race, else one or none.
  std::string method;          ///< The monitor's; empty for what a tool saw.
};

struct RunLog {
  std::vector<Symptom> symptoms;
  std::string trouble;            ///< The first sign that the run itself went wrong.
  bool sanitizerFinished = false; ///< compute-sanitizer printed its summary, and all of it.
  bool sanitizerObjected = false; ///< That summary counts something.
  bool reproducerFinished = false;
  std::vector<std::string> results; ///< A digest of what each launch wrote.
  bool monitored = false;
  bool expired = false; ///< The watchdog stopped a loop.
};

/// Reads what a program printed, alone or under compute-sanitizer. `sites` are the monitor's.
RunLog parseRunLog(std::string_view output, const std::vector<Stack> &sites = {});

} // namespace smemlint::confirm
