#include "report/html/drawings.h"
#include "report/names.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::report {
namespace {

using Step = Timeline::Step;
using Kind = Step::Kind;

constexpr int kGutter = 76;
constexpr int kRowHeight = 38;
constexpr int kBoxHeight = 26;
constexpr int kPadding = 10;
constexpr int kLaneGap = 56;
constexpr int kNarrowestBox = 150;
constexpr int kWidestBox = 380;

bool crossesLanes(const Step &step) { return step.kind >= Kind::Barrier; }

std::string captionOf(const Step &step) {
  return step.kind == Kind::Missing ? "missing: " + step.label : step.label;
}

/// Lanes run down the picture, and each step has a row.
class Painter {
public:
  Painter(Markup &svg, const Timeline &timeline)
      : svg_(svg), lanes_(timeline.lanes), steps_(timeline.steps) {
    for (const std::string &lane : lanes_) {
      boxWidth_ = std::max(boxWidth_, widthOf(lane));
    }
    for (const Step &step : steps_) {
      boxWidth_ = std::max(boxWidth_, widthOf(captionOf(step)) + 2 * kPadding);
    }
    boxWidth_ = std::min(boxWidth_, kWidestBox);
  }

  void paint() {
    canvas(svg_, leftOf(lanes_.size()), middleOf(steps_.size()), describe(), [&] {
      label(svg_, "faint", 0, middleOf(-1), "time ↓");
      for (const auto &[lane, name] : llvm::enumerate(lanes_)) {
        const int x = leftOf(lane) + boxWidth_ / 2;
        label(svg_, "middle strong", x, middleOf(-1), fitted(name, boxWidth_));
        line(svg_, "lane", x, middleOf(-1) + kPadding, x, middleOf(steps_.size()));
      }
      joinConflicts();
      for (const auto &[row, step] : llvm::enumerate(steps_)) {
        paintStep(step, middleOf(row));
      }
    });
  }

private:
  [[nodiscard]] int leftOf(int lane) const { return kGutter + lane * (boxWidth_ + kLaneGap); }
  static int middleOf(int row) { return (row + 1) * kRowHeight + kBoxHeight / 2; }

  [[nodiscard]] int laneOf(const Step &step) const {
    return crossesLanes(step) || step.lane >= lanes_.size() ? 0 : step.lane;
  }

  [[nodiscard]] std::string describe() const {
    std::string text = "Time line.";
    for (const Step &step : steps_) {
      text += ' ' + (crossesLanes(step) ? "" : lanes_[laneOf(step)] + ": ") + captionOf(step) + '.';
    }
    return text;
  }

  /// A line from each conflict to the next, through the gap between their lanes.
  void joinConflicts() {
    std::optional<std::pair<int, int>> previous;
    for (const auto &[row, step] : llvm::enumerate(steps_)) {
      if (step.kind != Kind::Conflict) {
        continue;
      }
      std::pair here{laneOf(step), middleOf(row)};
      if (previous && previous->first != here.first) {
        const auto [left, right] = std::minmax(*previous, here);
        line(svg_, "clash", leftOf(left.first) + boxWidth_, left.second, leftOf(right.first),
             right.second);
      }
      previous = here;
    }
  }

  void paintStep(const Step &step, int y) {
    const std::string style(spell(step.kind, kStepKindNames));
    const std::string caption = fitted(captionOf(step), boxWidth_ - 2 * kPadding);
    const int left = leftOf(laneOf(step));
    const int middle = left + boxWidth_ / 2;
    const int width = crossesLanes(step) ? widthOf(caption) + 2 * kPadding : boxWidth_;
    if (step.location.line != 0) {
      label(svg_, "faint", 0, y, "line " + std::to_string(step.location.line));
    }
    if (crossesLanes(step)) {
      line(svg_, style, kGutter - kPadding, y, leftOf(lanes_.size()) - kLaneGap + kPadding, y);
    } else if (step.kind == Kind::Wait) {
      line(svg_, style, middle, y, middle, middleOf(steps_.size()));
    } else if (step.kind == Kind::Repeat) {
      label(svg_, "again", left + boxWidth_ + kPadding, y, "↺");
    }
    box(svg_, style, middle - width / 2, y - kBoxHeight / 2, width, kBoxHeight);
    label(svg_, "middle " + style, middle, y, caption);
  }

  Markup &svg_;
  const std::vector<std::string> &lanes_;
  const std::vector<Step> &steps_;
  int boxWidth_ = kNarrowestBox;
};

} // namespace

void draw(Markup &svg, const Timeline &timeline) {
  if (!timeline.lanes.empty()) {
    Painter(svg, timeline).paint();
  }
}

} // namespace smemlint::report
