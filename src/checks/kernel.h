#pragma once

#include "smemlint/checks/checks.h"

#include <string>

namespace smemlint::checks {

using program::kNone;

/// The instructions [begin, end).
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  [[nodiscard]] bool contains(uint32_t index) const { return begin <= index && index < end; }
  [[nodiscard]] bool overlaps(Span other) const {
    return begin < end && other.begin < other.end && begin < other.end && other.begin < end;
  }
};

/// The kernel under check, and the questions that several rules ask of it.
class Kernel {
public:
  Kernel(const KernelContext &context, const std::vector<verdict::Observation> &observations);

  const KernelContext &context;
  const program::Program &program;
  const std::vector<verdict::Observation> &observations;

  [[nodiscard]] const program::Object &object(uint32_t index) const;
  /// The innermost place in the user's code, of a site and of an instruction.
  [[nodiscard]] const SourceLocation &placeOfSite(uint32_t site) const { return places_[site]; }
  [[nodiscard]] const SourceLocation &placeOf(uint32_t instruction) const;
  [[nodiscard]] bool onSameLine(uint32_t instruction, uint32_t other) const;
  [[nodiscard]] Span spanOfLoop(uint32_t loop) const;
  /// Whether an access lies outside its object, as large as the scenario makes it.
  [[nodiscard]] bool leavesObject(const execute::Access &access,
                                  const symbolic::Scenario &scenario) const;
  /// The size and the name of the scalars or records that an array holds.
  [[nodiscard]] program::Type elementOf(uint32_t object) const;

private:
  std::vector<SourceLocation> places_;
};

inline bool sameLine(const SourceLocation &a, const SourceLocation &b) {
  return a.line == b.line && a.file == b.file;
}

} // namespace smemlint::checks
