#include "report/html/drawings.h"

#include "smemlint/report/formats.h"

#include <llvm/Support/Unicode.h>

namespace smemlint::report {
namespace {

constexpr double kCharacterWidth = 7.3;

} // namespace

int widthOf(std::string_view label) {
  return static_cast<int>(std::max(llvm::sys::unicode::columnWidthUTF8(printable(label)), 0) *
                          kCharacterWidth);
}

std::string fitted(std::string_view label, int width) {
  if (widthOf(label) <= width) {
    return std::string(label);
  }
  return std::string(label.substr(0, std::max(static_cast<int>(width / kCharacterWidth) - 1, 0))) +
         "…";
}

void canvas(Markup &svg, int width, int height, const std::string &description,
            llvm::function_ref<void()> content) {
  svg.element("svg",
              {{"viewBox", "0 0 " + std::to_string(width) + ' ' + std::to_string(height)},
               {"width", width},
               {"role", "img"},
               {"aria-label", description}},
              content);
}

void line(Markup &svg, std::string_view style, int x1, int y1, int x2, int y2) {
  svg.leaf("line", {{"class", style}, {"x1", x1}, {"y1", y1}, {"x2", x2}, {"y2", y2}});
}

void box(Markup &svg, std::string_view style, int x, int y, int width, int height) {
  svg.leaf("rect",
           {{"class", style}, {"x", x}, {"y", y}, {"width", width}, {"height", height}, {"rx", 4}});
}

void label(Markup &svg, std::string_view style, int x, int y, std::string_view text) {
  svg.leaf("text", {{"class", style}, {"x", x}, {"y", y}}, text);
}

} // namespace smemlint::report
