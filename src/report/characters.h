#pragma once

#include <optional>
#include <string_view>

namespace smemlint::report {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// One UTF-8 sequence, or one byte that starts none.
struct Character {
  std::string_view bytes;
  std::optional<char32_t> codePoint;
};

/// Removes the first character from `text`, which must not be empty.
Character takeCharacter(std::string_view &text);

} // namespace smemlint::report
