#pragma once

#include "smemlint/report/kernel_report.h"
#include "smemlint/report/witness.h"
#include "smemlint/support/severity.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

struct RelatedPlace {
  /// Access is the other side of a race, or another place with the same fault.
  enum class Role : uint8_t { Access, Caller, Launch, Note, Help };
  SourceLocation location;
  std::string message;
  Role role = Role::Note;

  SMEMLINT_FIELDS(location, message, role)
};

/// Replaces [begin, end) with `text`, in which lines end with '\n'.
struct Edit {
  SourceLocation begin;
  SourceLocation end;
  std::string text;

  SMEMLINT_FIELDS(begin, end, text)
};

struct Fix {
  std::string title;
  std::vector<Edit> edits;

  SMEMLINT_FIELDS(title, edits)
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

  SMEMLINT_FIELDS(rule, severity, message, location, kernel, variable, related, witness, fixes,
                  fingerprint)
};

/// A problem with the input, such as a compile error.
struct InputError {
  SourceLocation location;
  std::string message;
  bool fatal = false; ///< The whole file was lost.

  SMEMLINT_FIELDS(location, message, fatal)
};

struct Report {
  std::vector<Finding> findings;
  std::vector<KernelReport> kernels;
  std::vector<InputError> errors;
  unsigned files = 0;

  SMEMLINT_FIELDS(findings, kernels, errors, files)
};

} // namespace smemlint
