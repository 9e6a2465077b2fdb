#pragma once

#include "smemlint/support/source_location.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::report {

/// The lines of source files, each read once.
class SourceFiles {
public:
  /// Uses `text` in place of what the file holds.
  void add(const std::string &file, std::string_view text);

  /// The line's bytes without its end; unset if there is no such line. As for Clang, a byte-order
  /// mark is part of the first line.
  std::optional<std::string_view> line(const std::string &file, unsigned number);

  /// The column in UTF-16 code units, from 1. A byte that is not UTF-8 counts as one unit.
  unsigned utf16Column(const SourceLocation &location);

  /// Whether the file's first line ends with CR LF.
  bool usesCrlf(const std::string &file);

private:
  const std::vector<std::string> &linesOf(const std::string &file);

  std::map<std::string, std::vector<std::string>> lines_; ///< Each with its end.
};

} // namespace smemlint::report
