#include "confirm/text.h"

#include <cerrno>
#include <charconv>
#include <fstream>
#include <sstream>
#include <system_error>

namespace smemlint::confirm {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t begin = text.find_first_not_of(kSpace);
  if (begin == std::string_view::npos) {
    return {};
  }
  return text.substr(begin, text.find_last_not_of(kSpace) - begin + 1);
}

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = text.find('\n');
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return lines;
}

std::string_view fileName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view lineWith(std::string_view text, std::string_view part) {
  for (const std::string_view line : splitLines(text)) {
    if (contains(line, part)) {
      return trim(line);
    }
  }
  return {};
}

std::string_view after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  if (at == std::string_view::npos) {
    return {};
  }
  text.remove_prefix(at + marker.size());
  return trim(text.substr(0, text.find('\n')));
}

unsigned long leadingNumber(std::string_view text) {
  unsigned long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string readFile(const std::string &path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  }
  std::ostringstream text;
  text << in.rdbuf();
  return std::move(text).str();
}

void writeFile(const std::string &path, std::string_view text) {
  std::ofstream out(path, std::ios::binary);
  out << text;
  out.close();
  if (!out) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

} // namespace smemlint::confirm
