#include "checks/pictures/pictures.h"
#include "checks/spelling.h"
#include "smemlint/program/targets.h"
#include "smemlint/symbolic/capacity.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

using execute::Access;
using Kind = Layout::Stretch::Kind;

class Sketch {
public:
  Sketch(const Kernel &kernel, const Fault &fault) : kernel_(kernel), scenario_(fault.scenario()) {}

  void operator()(const execute::OutOfBounds &overrun) {
    const Access &made = overrun.access;
    if (overrun.subscript && !kernel_.leavesObject(made, scenario_)) {
      drawSubscript(made, *overrun.subscript);
      return;
    }
    const bool isDynamic = kernel_.object(made.object).dynamic;
    const int64_t size = sizeOf(made);
    const int64_t reach = std::max<int64_t>(overrun.neededBytes, made.offset + made.bytes);
    const std::string row = isDynamic ? "the launch gives" : "shared memory";
    add(Kind::Owned, row, 0, size,
        isDynamic ? counted(size, "byte") : spellDeclaration(kernel_, made.object));
    if (made.offset < 0) {
      add(Kind::Absent, row, made.offset, 0, "not its own");
      layout.bounds.push_back({0, "start"});
    } else {
      add(Kind::Absent, row, size, reach, size == 0 ? "nothing" : "not its own");
      layout.bounds.push_back({size, "end"});
      add(Kind::Neutral, "the kernel needs", 0, size, "");
      add(Kind::Faulty, "the kernel needs", size, reach, counted(reach - size, "byte") + " more");
    }
    access(made);
  }

  void operator()(const execute::UninitializedRead &event) {
    const Access &made = event.access;
    const int64_t end = made.offset + made.bytes;
    const std::string row = spellDeclaration(kernel_, made.object);
    add(Kind::Neutral, row, 0, made.offset, "");
    add(Kind::Absent, row, made.offset, end, "never written");
    add(Kind::Neutral, row, end, sizeOf(made), "");
    access(made);
  }

  void operator()(const execute::Misaligned &event) {
    const Access &made = event.access;
    const int64_t step = event.alignment;
    if (event.ofSize) {
      const int64_t whole = made.bytes - made.bytes % step;
      add(Kind::Owned, "the copy", 0, whole, "whole pieces of " + counted(step, "byte"));
      add(Kind::Faulty, "the copy", whole, made.bytes, "a part of one");
      return;
    }
    const int64_t begin = event.baseOnly ? kernel_.object(made.object).alignment : made.offset;
    const int64_t first = begin - (begin % step + step) % step;
    for (const int64_t slot : {first, first + step}) {
      add(Kind::Owned, "aligned places", slot, slot + step, counted(step, "byte"));
      layout.bounds.push_back({slot, "multiple of " + std::to_string(step)});
    }
    add(Kind::Faulty, event.baseOnly ? "it may lie at" : spell(kernel_, made.thread), begin,
        begin + std::max<int64_t>(made.bytes, step), describe(made));
  }

  void operator()(const execute::ExternAlias &event) {
    for (const Access &made : {event.read, event.overwrite}) {
      add(Kind::Owned, "'" + kernel_.object(made.object).name + "'", 0, sizeOf(made),
          "the same memory");
    }
    layout.bounds.push_back({0, "both start here"});
    access(event.overwrite);
    access(event.read, "then ");
  }

  /// The fault that a launch alone shows is that of too many static bytes.
  void operator()(const execute::Launched & /*event*/) {
    const int64_t most = program::mostStaticBytes(kernel_.context.architecture);
    drawCapacity(0, {most, "limit on static arrays"});
  }

  void operator()(const execute::ExcessCapacity & /*event*/) {
    drawCapacity(scenario_.dynamicBytes.value_or(0), dynamicLimit());
  }

  void operator()(const auto & /*event*/) {}

  Layout layout;

private:
  void add(Kind kind, std::string row, int64_t begin, int64_t end, std::string label) {
    if (begin < end) {
      layout.stretches.push_back({kind, std::move(row), begin, end, std::move(label)});
    }
  }

  [[nodiscard]] std::string describe(const Access &made) const {
    return verbOf(made) + " " + spellCell(kernel_, made);
  }

  void access(const Access &made, const std::string &prefix = "") {
    add(Kind::Faulty, prefix + spell(kernel_, made.thread), made.offset, made.offset + made.bytes,
        describe(made));
  }

  [[nodiscard]] int64_t sizeOf(const Access &made) const {
    const program::Object &object = kernel_.object(made.object);
    return object.dynamic ? scenario_.dynamicBytes.value_or(made.offset + made.bytes)
                          : object.bytes;
  }

  /// The access stays within its array, but leaves its row.
  void drawSubscript(const Access &made, execute::OutOfBounds::BadSubscript subscript) {
    const auto inSource = [&](int64_t index) {
      return sourceSubscript(kernel_, made.object, index, subscript.extent);
    };
    const int64_t first = inSource(0);
    const int64_t end = first + static_cast<int64_t>(subscript.extent);
    const int64_t index = inSource(subscript.index);
    const std::string row = spellDeclaration(kernel_, made.object);
    layout.unit = "index";
    add(Kind::Absent, row, index, first, "other cells");
    add(Kind::Owned, row, first, end, "one dimension");
    add(Kind::Absent, row, end, index + 1, "other cells");
    add(Kind::Faulty, spell(kernel_, made.thread), index, index + 1,
        verbOf(made) + " index " + std::to_string(index));
    layout.bounds.push_back(index < first ? Layout::Bound{first, "start"}
                                          : Layout::Bound{end, "end"});
  }

  void drawCapacity(int64_t dynamicBytes, const Layout::Bound &limit) {
    const int64_t fixed = staticUse(kernel_.program).bytes;
    const int64_t total = fixed + dynamicBytes;
    add(Kind::Owned, "a block can have", 0, limit.at, counted(limit.at, "byte"));
    add(Kind::Absent, "a block can have", limit.at, total, "refused");
    const auto addUse = [&](const std::string &row, int64_t begin, int64_t end) {
      const int64_t excess = std::max(begin, limit.at);
      add(Kind::Neutral, row, begin, std::min(end, limit.at), "");
      add(Kind::Faulty, row, excess, end, counted(end - excess, "byte") + " too many");
    };
    addUse("static arrays", 0, fixed);
    addUse("dynamic size", fixed, total);
    layout.bounds.push_back(limit);
  }

  [[nodiscard]] Layout::Bound dynamicLimit() const {
    const std::string architecture = scenario_.launch->architectureOr(kernel_.context.architecture);
    const uint64_t fixed = staticUse(kernel_.program).bytes;
    switch (symbolic::findObstacle(scenario_, architecture, fixed)) {
    case symbolic::Obstacle::TooLarge:
      return {static_cast<int64_t>(program::mostSharedBytes(architecture).value_or(0)),
              "limit of " + architecture};
    case symbolic::Obstacle::OptInTooSmall:
      return {static_cast<int64_t>(fixed + *scenario_.optInBytes), "what the host opts in to"};
    default:
      return {program::kDefaultSharedBytes, "limit without an opt-in"};
    }
  }

  const Kernel &kernel_;
  const symbolic::Scenario &scenario_;
};

} // namespace

void drawLayout(const Kernel &kernel, Fault &fault) {
  Sketch sketch(kernel, fault);
  std::visit(sketch, fault.observation->event);
  if (!sketch.layout.stretches.empty()) {
    fault.finding.picture.layout = std::move(sketch.layout);
  }
}

} // namespace smemlint::checks
