#pragma once

#include "smemlint/report/kernel_report.h"
#include "smemlint/report/picture.h"
#include "smemlint/report/witness.h"
#include "smemlint/support/severity.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint {

struct RelatedPlace {
  /// Access is the other side of a race, or another place with the same fault. Origin is where
  /// the access that was named just before really is, in a header that is not the user's.
  enum class Role : uint8_t { Access, Caller, Launch, Note, Help, Origin };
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
  /// It suits the inputs that were tried, so it passes only if its kernel is then proved.
  bool needsProof = false;

  SMEMLINT_FIELDS(title, edits, needsProof)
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
  Picture picture;

  SMEMLINT_FIELDS(rule, severity, message, location, kernel, variable, related, witness, fixes,
                  fingerprint, picture)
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
