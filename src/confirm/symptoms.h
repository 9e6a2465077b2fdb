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
  /// A call stack for each access, the innermost frame first: two for a race, else one or none.
  std::vector<std::vector<Frame>> accesses;
};

struct RunLog {
  std::vector<Symptom> symptoms;
  std::string trouble;            ///< The first sign that the run itself went wrong.
  bool sanitizerFinished = false; ///< compute-sanitizer printed its summary.
  bool reproducerFinished = false;
};

/// Reads what a program printed, alone or under compute-sanitizer.
RunLog parseRunLog(std::string_view output);

} // namespace smemlint::confirm
