#include "checks/pictures/pictures.h"
#include "checks/races.h"
#include "checks/spelling.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

using execute::Access;
using execute::Race;
using Kind = Timeline::Step::Kind;

/// Whether no branch in the instructions [from, to] leads past the one at `via`.
bool cannotBypass(const program::Program &program, uint32_t from, uint32_t via, uint32_t to) {
  return std::ranges::none_of(program.blocks, [&](const program::Block &block) {
    const auto bypasses = [&](uint32_t target) {
      return target != kNone && via < program.blocks[target].begin &&
             program.blocks[target].begin <= to;
    };
    return from < block.end && block.end <= via &&
           (bypasses(block.target) || bypasses(block.otherwise));
  });
}

class Sketch {
public:
  Sketch(const Kernel &kernel, const Fault &fault, const MissingOrder &missing)
      : kernel_(kernel), instructions_(kernel.program.instructions), place_(fault.finding.location),
        missing_(missing) {}

  void operator()(const Race &race) {
    if (race.earlier.async && !race.missingProxyFence) {
      drawPendingCopy(race);
      return;
    }
    timeline.lanes = {spell(kernel_, race.earlier.thread), spell(kernel_, race.later.thread)};
    barrierBefore(race.earlier.instruction);
    if (losesUpdate(race)) {
      drawLostUpdate(race);
    } else {
      access(Kind::Conflict, 0, race.earlier);
      drawGap(race);
      access(Kind::Conflict, 1, race.later);
    }
    barrierAfter(race.later.instruction);
  }

  void operator()(const execute::CollectiveReuse &reuse) {
    const std::string storage = "'" + kernel_.object(reuse.later.object).name + "'";
    // The event's threads only show that the storage is reused, and may be one and the same.
    timeline.lanes = {"a slow thread", "a fast thread"};
    const SourceLocation &first = kernel_.placeOf(reuse.earlier.instruction);
    add(Kind::Action, 1, "leaves the first collective", first);
    add(Kind::Conflict, 0, "still uses " + storage + " in it", first);
    missingBarrier();
    add(Kind::Conflict, 1, "reuses " + storage + " in the next", place_);
  }

  void operator()(const execute::ExitedBlockAccess &event) {
    timeline.lanes = {"block " + std::to_string(event.ownerRank),
                      spell(kernel_, event.access.thread)};
    if (event.notStarted) {
      add(Kind::Missing, 0, "cluster.sync()");
      access(Kind::Conflict, 1, event.access);
      add(Kind::Conflict, 0, "starts only now");
    } else {
      add(Kind::Conflict, 0, "exits, and its memory is gone");
      access(Kind::Conflict, 1, event.access);
      add(Kind::Missing, 0, "cluster.sync() before any exit");
    }
  }

  void operator()(const execute::MBarrierOverwritten &event) {
    timeline.lanes = {spell(kernel_, event.overwrite.thread), "the mbarrier"};
    add(Kind::Action, 1, "is set up in " + spellCell(kernel_, event.overwrite));
    add(Kind::Conflict, 0, "destroys it", place_);
    add(Kind::Conflict, 1, "is used again", kernel_.placeOf(event.use.instruction));
  }

  void operator()(const execute::Divergence &event) {
    using Cause = execute::Divergence::Kind;
    if (event.kind == Cause::BadId || event.kind == Cause::BadCount) {
      timeline.lanes = {spell(kernel_, event.waiting)};
      add(Kind::Wait, 0,
          (event.kind == Cause::BadId ? "waits at no such barrier: "
                                      : "waits for no whole warps: ") +
              std::to_string(event.operand),
          place_);
      return;
    }
    timeline.lanes = {spell(kernel_, event.waiting),
                      event.absent ? spell(kernel_, *event.absent) : "other threads"};
    if (event.branchSite != kNone) {
      add(Kind::Event, 0, "they go different ways", kernel_.placeOfSite(event.branchSite));
    }
    add(Kind::Wait, 0, "waits at the barrier", place_);
    if (event.otherInstruction != kNone) {
      add(Kind::Wait, 1, "waits at another barrier", kernel_.placeOf(event.otherInstruction));
    } else if (event.bytes) {
      add(Kind::Conflict, 1,
          "bring " + std::to_string(event.bytes->arrived) + " of " +
              counted(event.bytes->expected, "byte"));
    } else {
      add(Kind::Action, 1,
          event.kind == Cause::Skipped ? "passes it by, and ends" : "never completes it");
    }
  }

  void operator()(const execute::StuckLoop &event) {
    timeline.lanes = {spell(kernel_, event.thread)};
    add(Kind::Action, 0, "makes the loop's first trip", place_);
    add(Kind::Repeat, 0, "a trip that changes nothing its exit tests", place_);
    add(Kind::Event, 0, "never reached: the code after the loop");
  }

  void operator()(const execute::PointerEscape &event) {
    const std::string name = "'" + kernel_.object(event.object).name + "'";
    timeline.lanes = {spell(kernel_, event.thread), "global memory"};
    add(Kind::Conflict, 0, "stores the address of " + name, place_);
    add(Kind::Event, 0, "the block ends, and " + name + " is gone");
    add(Kind::Conflict, 1, "still holds that address");
  }

  void operator()(const auto & /*event*/) {}

  Timeline timeline;

private:
  void add(Kind kind, uint32_t lane, std::string label, SourceLocation location = {}) {
    timeline.steps.push_back({kind, lane, std::move(label), std::move(location)});
  }

  void access(Kind kind, uint32_t lane, const Access &made) {
    add(kind, lane, verbOf(made) + " " + spellCell(kernel_, made),
        kernel_.placeOf(made.instruction));
  }

  void missingBarrier() {
    if (!missing_.barrier.empty()) {
      add(Kind::Missing, 0, missing_.barrier, missing_.location);
    }
  }

  [[nodiscard]] bool isBarrier(uint32_t index) const {
    return instructions_[index].op == program::Op::Barrier;
  }

  /// The nearest barrier that every path to an instruction passes.
  void barrierBefore(uint32_t instruction) {
    for (uint32_t index = instruction; index-- > 0;) {
      if (isBarrier(index) && cannotBypass(kernel_.program, 0, index, instruction)) {
        add(Kind::Barrier, 0, "barrier", kernel_.placeOf(index));
        return;
      }
    }
  }

  void barrierAfter(uint32_t instruction) {
    for (uint32_t index = instruction; index < instructions_.size(); ++index) {
      if (isBarrier(index) && cannotBypass(kernel_.program, instruction, index, kNone)) {
        add(Kind::Barrier, 0, "barrier", kernel_.placeOf(index));
        return;
      }
    }
  }

  [[nodiscard]] std::optional<SourceLocation> barrierWithin(const Race &race) const {
    for (uint32_t index = 0; index < instructions_.size(); ++index) {
      if (isBarrier(index) && separates(kernel_, index, race)) {
        return kernel_.placeOf(index);
      }
    }
    return std::nullopt;
  }

  void nextTrip(const Race &race) {
    if (race.loop != kNone) {
      add(Kind::Event, 0, "the loop's next trip",
          kernel_.placeOfSite(kernel_.program.loops[race.loop].site));
    }
  }

  void drawGap(const Race &race) {
    const std::optional<SourceLocation> barrier = barrierWithin(race);
    if (race.missingProxyFence) {
      add(Kind::Missing, 0, "fence.proxy.async");
    }
    if (barrier) {
      add(race.missingProxyFence ? Kind::Barrier : Kind::Event, 0,
          race.missingProxyFence ? "barrier" : "a barrier that they do not both pass", *barrier);
    }
    missingBarrier();
    nextTrip(race);
  }

  void drawLostUpdate(const Race &race) {
    const std::string cell = spellCell(kernel_, race.later);
    const SourceLocation &first = kernel_.placeOf(race.earlier.instruction);
    const SourceLocation &second = kernel_.placeOf(race.later.instruction);
    add(Kind::Action, 0, "reads " + cell, first);
    add(Kind::Action, 1, "reads the same old value", second);
    add(Kind::Conflict, 0, "writes its new value", first);
    add(Kind::Conflict, 1, "overwrites it: one update is lost", second);
  }

  void drawPendingCopy(const Race &race) {
    timeline.lanes = {"in the background", spell(kernel_, race.earlier.thread)};
    if (const std::string later = spell(kernel_, race.later.thread); later != timeline.lanes[1]) {
      timeline.lanes.push_back(later);
    }
    access(Kind::Action, 1, race.earlier);
    add(Kind::Missing, 0, "a wait for it");
    if (const std::optional<SourceLocation> barrier = barrierWithin(race)) {
      add(Kind::Barrier, 0, "barrier: it holds only threads", *barrier);
    }
    nextTrip(race);
    access(Kind::Conflict, timeline.lanes.size() - 1, race.later);
    add(Kind::Conflict, 0,
        race.earlier.kind == Access::Kind::Read ? "reads it only now" : "the data lands only now");
  }

  const Kernel &kernel_;
  const std::vector<program::Instruction> &instructions_;
  const SourceLocation &place_;
  const MissingOrder &missing_;
};

} // namespace

void drawTimeline(const Kernel &kernel, Fault &fault, const MissingOrder &missing) {
  Sketch sketch(kernel, fault, missing);
  std::visit(sketch, fault.observation->event);
  if (!sketch.timeline.steps.empty()) {
    fault.finding.picture.timeline = std::move(sketch.timeline);
  }
}

} // namespace smemlint::checks
