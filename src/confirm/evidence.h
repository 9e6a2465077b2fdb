#pragma once

#include "confirm/symptoms.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::confirm {

/// The lines [first, last] of a file, which is named without its folder.
struct LineRange {
  std::string file;
  unsigned first = 0;
  unsigned last = 0;
};

/// Which accesses of a symptom must lie on the expected lines.
enum class Placement : uint8_t { EveryAccess, SomeAccess, Anywhere };

/// The statement that starts on a line of `source`. nvcc may put its code on any of its lines.
LineRange statementAt(const std::string &path, std::string_view source, unsigned line);

/// Whether that statement holds a `return`.
bool returnsAt(std::string_view source, unsigned line);

/// The symptom and its places in words, if it is placed as required.
std::optional<std::string> evidenceFrom(const Symptom &symptom, const std::vector<LineRange> &lines,
                                        Placement placement);

/// The symptom and its innermost places in words.
std::string describe(const Symptom &symptom);

} // namespace smemlint::confirm
