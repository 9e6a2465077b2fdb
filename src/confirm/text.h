#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smemlint::confirm {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text);
std::vector<std::string_view> splitLines(std::string_view text);
std::string_view fileName(std::string_view path);

/// The first line that contains `part`, trimmed; empty if there is none.
std::string_view lineWith(std::string_view text, std::string_view part);

/// What follows the first `marker` on its line; empty if there is none.
std::string_view after(std::string_view text, std::string_view marker);

/// The number that `text` starts with, or 0.
unsigned long leadingNumber(std::string_view text);

/// Both throw std::runtime_error, naming the file and the cause.
std::string readFile(const std::string &path);
void writeFile(const std::string &path, std::string_view text);

} // namespace smemlint::confirm
