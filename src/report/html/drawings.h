#pragma once

#include "report/html/markup.h"
#include "smemlint/report/picture.h"

namespace smemlint::report {

// Each writes one `svg` element. style.css has the colours.
void draw(Markup &svg, const Timeline &timeline);
void draw(Markup &svg, const Layout &layout);
void draw(Markup &svg, const BankUse &banks);

/// The width of a label, which is set in a font of fixed pitch.
int widthOf(std::string_view label);
/// A label, shortened to a width if need be.
std::string fitted(std::string_view label, int width);

/// An `svg` element of this size at most, which `description` stands for in a screen reader.
void canvas(Markup &svg, int width, int height, const std::string &description,
            llvm::function_ref<void()> content);
void line(Markup &svg, std::string_view style, int x1, int y1, int x2, int y2);
void box(Markup &svg, std::string_view style, int x, int y, int width, int height);
/// `y` is that of the label's middle. The styles `middle` and `end` change what `x` is of.
void label(Markup &svg, std::string_view style, int x, int y, std::string_view text);

} // namespace smemlint::report
