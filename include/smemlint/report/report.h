#pragma once

#include "smemlint/support/dim3.h"
#include "smemlint/support/source_location.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

enum class Severity : uint8_t { Note, Warning, Error };

struct RelatedPlace {
  /// Access is the other side of a race, or another place with the same fault.
  enum class Role : uint8_t { Access, Caller, Launch, Note, Help };
  SourceLocation location;
  std::string message;
  Role role = Role::Note;
};

/// A run that shows a finding: enough to launch the kernel again.
struct Witness {
  struct Scalar {
    enum class Kind : uint8_t { Integer, Float, Pointer };
    std::string name; ///< `n`, `params.rows`
    uint32_t parameter = 0;
    uint32_t offset = 0;
    uint32_t bytes = 0;
    Kind kind = Kind::Integer;
    /// Unset where the run did not depend on it. A pointer is 0 if null, else 1.
    std::optional<uint64_t> bits;
    uint32_t pointeeBytes = 0;
    bool pointsToFloats = false;
  };
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  Dim3 blockIndex = kOrigin;
  uint64_t dynamicBytes = 0;
  bool optIn = false; ///< The host raises the kernel's limit on dynamic bytes.
  bool mayNotEnd = false;
  std::vector<Dim3> threads;
  std::optional<int64_t> byteOffset;
  std::vector<Scalar> arguments; ///< Every scalar of every parameter.
  std::string unit;              ///< The translation unit in which the kernel was compiled.
};

/// Replaces [begin, end) with `text`, in which lines end with '\n'.
struct Edit {
  SourceLocation begin;
  SourceLocation end;
  std::string text;
};

struct Fix {
  std::string title;
  std::vector<Edit> edits;
};

struct Finding {
  std::string rule;
  Severity severity = Severity::Warning;
  std::string message;
  SourceLocation location;
  std::string kernel;
  std::string variable; ///< The shared variable at fault, if there is one.
  std::vector<RelatedPlace> related;
  std::optional<Witness> witness;
  /// Candidate repairs, the best first. None is offered until the patched text has been analysed.
  std::vector<Fix> fixes;
  std::string fingerprint;
};

enum class KernelStatus : uint8_t { Checked, Partial, Uninstantiated, Skipped };

struct KernelReport {
  std::string name;
  SourceLocation location;
  KernelStatus status = KernelStatus::Checked;
  std::string reason;
};

/// A problem with the input, such as a compile error.
struct InputError {
  SourceLocation location;
  std::string message;
  bool fatal = false; ///< The whole file was lost.
};

struct Report {
  std::vector<Finding> findings;
  std::vector<KernelReport> kernels;
  std::vector<InputError> errors;
  unsigned files = 0;
};

} // namespace smemlint
