#include "report/html/drawings.h"
#include "report/names.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace smemlint::report {
namespace {

using Stretch = Layout::Stretch;

constexpr int kRowHeight = 36;
constexpr int kBarHeight = 26;
constexpr int kPadding = 8;
constexpr int kWidestTitle = 220;
constexpr int kMargin = 60;
/// Each gap between two edges gets the first of these, and its share of the second. To scale, an
/// overrun of one cell could not be seen.
constexpr int kNarrowestGap = 64;
constexpr int kSharedWidth = 280;

class Painter {
public:
  Painter(Markup &svg, const Layout &layout) : svg_(svg), layout_(layout) {
    for (const Stretch &stretch : layout.stretches) {
      if (!llvm::is_contained(rows_, stretch.row)) {
        rows_.push_back(stretch.row);
      }
      titleWidth_ = std::max(titleWidth_, std::min(widthOf(stretch.row), kWidestTitle));
      xOf_[stretch.begin] = xOf_[stretch.end] = 0;
    }
    for (const Layout::Bound &bound : layout.bounds) {
      xOf_[bound.at] = 0;
    }
    placeEdges();
  }

  void paint() {
    const int axis = middleOf(rows_.size()) - kRowHeight / 2 + kPadding;
    canvas(svg_, right() + kMargin, axis + kRowHeight + kPadding, describe(), [&] {
      line(svg_, "lane", left(), axis, right(), axis);
      label(svg_, "end faint", titleWidth_, axis + 2 * kPadding, layout_.unit);
      label(svg_, "end faint", right(), axis + 4 * kPadding, "not to scale");
      for (const auto &[edge, x] : xOf_) {
        line(svg_, "grid", x, kRowHeight, x, axis + kPadding / 2);
        label(svg_, "middle faint", x, axis + 2 * kPadding, std::to_string(edge));
      }
      for (const Layout::Bound &bound : layout_.bounds) {
        line(svg_, "bound", xOf_[bound.at], kRowHeight - kPadding, xOf_[bound.at], axis);
        label(svg_, "middle strong", xOf_[bound.at], kRowHeight / 2, bound.label);
      }
      for (const auto &[index, row] : llvm::enumerate(rows_)) {
        paintRow(row, middleOf(index));
      }
    });
  }

private:
  static int middleOf(int row) { return (row + 1) * kRowHeight + kRowHeight / 2; }
  [[nodiscard]] int left() const { return xOf_.begin()->second; }
  [[nodiscard]] int right() const { return xOf_.rbegin()->second; }

  void placeEdges() {
    const auto first = static_cast<double>(xOf_.begin()->first);
    const double length = std::max(static_cast<double>(xOf_.rbegin()->first) - first, 1.0);
    int least = titleWidth_ + 4 * kPadding;
    for (auto &[edge, x] : xOf_) {
      x = least + static_cast<int>((static_cast<double>(edge) - first) / length * kSharedWidth);
      least += kNarrowestGap;
    }
    // A label that shares its row has nowhere to go but inside its stretch.
    for (const Stretch &stretch : layout_.stretches) {
      const int lacking =
          widthOf(stretch.label) + kPadding - (xOf_[stretch.end] - xOf_[stretch.begin]);
      if (lacking > 0 && !isAlone(stretch)) {
        std::for_each(xOf_.find(stretch.end), xOf_.end(),
                      [&](auto &edge) { edge.second += lacking; });
      }
    }
  }

  [[nodiscard]] bool isAlone(const Stretch &stretch) const {
    return std::ranges::count(layout_.stretches, stretch.row, &Stretch::row) == 1;
  }

  [[nodiscard]] std::string describe() const {
    std::string text = "Layout of shared memory.";
    for (const Stretch &stretch : layout_.stretches) {
      text += ' ' + stretch.row + ", " + layout_.unit + ' ' + std::to_string(stretch.begin) +
              " up to " + std::to_string(stretch.end) + ": " + stretch.label + '.';
    }
    return text;
  }

  void paintRow(const std::string &row, int y) {
    label(svg_, "end strong", titleWidth_, y, fitted(row, titleWidth_));
    for (const Stretch &stretch : layout_.stretches) {
      if (stretch.row != row) {
        continue;
      }
      const std::string style(spell(stretch.kind, kStretchKindNames));
      const int begin = xOf_[stretch.begin];
      const int end = xOf_[stretch.end];
      box(svg_, style, begin, y - kBarHeight / 2, std::max(end - begin, 0), kBarHeight);
      if (widthOf(stretch.label) + kPadding <= end - begin) {
        label(svg_, "middle " + style, (begin + end) / 2, y, stretch.label);
      } else if (begin - left() > right() - end) {
        label(svg_, "end " + style, begin - kPadding, y, fitted(stretch.label, begin - left()));
      } else {
        label(svg_, style, end + kPadding, y,
              fitted(stretch.label, right() - end + kMargin - kPadding));
      }
    }
  }

  Markup &svg_;
  const Layout &layout_;
  std::vector<std::string> rows_;
  std::map<int64_t, int> xOf_; ///< Of each edge.
  int titleWidth_ = widthOf("index");
};

} // namespace

void draw(Markup &svg, const Layout &layout) {
  if (!layout.stretches.empty()) {
    Painter(svg, layout).paint();
  }
}

} // namespace smemlint::report
