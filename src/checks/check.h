#pragma once

#include "checks/fault.h"

#include <optional>
#include <string_view>
#include <vector>

namespace clang {
class Stmt;
} // namespace clang

namespace smemlint::checks {

struct AstScope;

/// What `define()` in checks/<rule>/check.cpp returns. It needs `observe` or `inspect`.
struct Check {
  /// The fault that an event of the engine shows, if it is this rule's.
  std::optional<Fault> (*observe)(const Kernel &, const verdict::Observation &) = nullptr;
  /// Whether `effect`, of a rule further down the order of causes, follows from this rule's fault.
  bool (*explains)(const Kernel &, const Fault &cause, const Fault &effect) = nullptr;
  /// Whether two of this rule's faults are one, although their arrays and lines differ.
  bool (*sameFault)(const Kernel &, const Fault &, const Fault &) = nullptr;
  /// Whether two of this rule's faults are two, although they lie on one array.
  bool (*unrelated)(const Kernel &, const Fault &, const Fault &) = nullptr;
  /// Adds help and candidate fixes to a fault that is going to be reported.
  void (*advise)(const Kernel &, Fault &) = nullptr;
  /// Looks at one statement or expression of the user's code.
  std::vector<Finding> (*inspect)(const AstScope &, const clang::Stmt &) = nullptr;
  bool enabledByDefault = true;
  /// Makes one finding of the other rules' faults that need an input which may not be meant.
  Fault (*restate)(const Kernel &, const std::vector<Fault> &) = nullptr;
};

struct RegisteredCheck {
  std::string_view name;
  std::string_view page;
  Check check;
};

/// Sorted by name.
const std::vector<RegisteredCheck> &registry();

} // namespace smemlint::checks
