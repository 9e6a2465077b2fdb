#include "search/runner.h"

#include "search/lessons.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace smemlint::search {

using End = RunResult::End;

namespace {

constexpr uint64_t kStepsPerRun = 120'000'000;
/// The instances of a template share it.
constexpr uint64_t kCheapRun = 2'000'000;

void trace(const program::Program &program, const RunSetup &setup, Detail detail,
           const RunResult &result) {
  static const bool kWanted = std::getenv("SMEMLINT_TRACE_RUNS") != nullptr;
  if (!kWanted) {
    return;
  }
  const auto name = [](auto value, std::initializer_list<const char *> names) {
    return names.begin()[static_cast<size_t>(value)];
  };
  const Dim3 &block = setup.scenario.block;
  std::cerr << program.name << ": " << block.x << 'x' << block.y << 'x' << block.z << ' '
            << name(setup.purpose, {"generic", "small", "solved", "trial"}) << ' '
            << name(setup.policy, {"toward", "away", "alternate", "mixed", "untaken"}) << ' '
            << name(detail, {"addresses", "values", "everything"}) << ' '
            << name(result.end, {"finished", "trapped", "out of steps"}) << ", " << result.steps
            << " steps, " << result.sightings.size() << " events, arguments";

  for (const ArgumentValue &argument : result.arguments) {
    std::cerr << ' ' << program.objects[argument.parameter].name << '=' << argument.bits;
  }
  std::cerr << '\n';
}

bool mayRestOnHashes(const Sighting &sighting) {
  return std::holds_alternative<Race>(sighting.event);
}

bool bearsOut(const RunResult &result, uint64_t doubt, Detail detail) {
  return std::ranges::any_of(result.sightings, [&](const Sighting &sighting) {
    return detail == Detail::Everything
               ? std::holds_alternative<UninitializedRead>(sighting.event)
               : mix(sighting.otherInstruction, sighting.instruction) == doubt;
  });
}

} // namespace

Runner::Runner(const program::Program &program, const ExploreOptions &options)
    : graph_(program), shapes_(graph_), progress_(graph_, shapes_), lessons_(*options.lessons),
      cheapRun_(kCheapRun / options.instances) {}

bool Runner::hasWork() const {
  const program::Program &program = graph_.program;
  return std::ranges::any_of(shapes_.loops, &LoopShape::mayBeStuck) ||
         std::ranges::any_of(program.instructions, synchronises) ||
         std::ranges::count(program.objects, program::Space::Shared, &program::Object::space) != 0;
}

RunResult Runner::runAt(const RunSetup &setup, Detail detail) {
  std::optional<Slice> &slice = slices_[static_cast<size_t>(detail)];
  if (!slice) {
    slice.emplace(graph_, shapes_, detail);
    if (detail == Detail::StoredValues && !lessons_.needsExactValues) {
      slice->allowHashes(graph_);
    }
  }
  return runOn(setup, *slice, detail);
}

RunResult Runner::followUnwritten(const RunSetup &setup, const RunResult &doubtful,
                                  Detail present) {
  std::set<uint32_t> loads;
  for (const auto &[key, detail] : doubtful.doubts) {
    if (detail == Detail::Everything) {
      loads.insert(key);
    } else if (!clearedDoubts_.contains(key)) {
      present = detail;
    }
  }
  const std::optional<Carriers> carriers = findCarriers(graph_, loads);
  if (!carriers) {
    return runAt(setup, Detail::Everything);
  }
  Slice slice(graph_, shapes_, present, &*carriers);
  if (present == Detail::StoredValues && !lessons_.needsExactValues) {
    slice.allowHashes(graph_, &*carriers);
  }
  return runOn(setup, slice, Detail::Everything);
}

RunResult Runner::runOn(const RunSetup &setup, Slice &slice, Detail detail) {
  RunResult result = runBlock(graph_, shapes_, slice, setup, kStepsPerRun);
  steps_ += result.steps;
  trace(graph_.program, setup, detail, result);
  // Stores whose hashes differ may yet be of the same value.
  if (std::ranges::any_of(result.sightings, mayRestOnHashes) &&
      std::ranges::count(slice.hashes, true) != 0) {
    lessons_.needsExactValues = true;
    slice.hashes.assign(slice.hashes.size(), false);
    return runOn(setup, slice, detail);
  }
  return result;
}

Detail Runner::detailWanted(const RunResult &result, Detail present) const {
  for (const auto &[key, detail] : result.doubts) {
    present = clearedDoubts_.contains(key) ? present : std::max(present, detail);
  }
  return present;
}

RunResult Runner::run(const RunSetup &setup) {
  RunResult result = runAt(setup, detail_);
  for (Detail level = detail_; result.end == End::Finished;) {
    const Detail wanted = detailWanted(result, level);
    if (wanted == level) {
      break;
    }
    RunResult detailed =
        wanted == Detail::Everything ? followUnwritten(setup, result, level) : runAt(setup, wanted);
    const bool failed = detailed.end == End::OutOfSteps;
    // What was harmless once is not looked into again, unless that is cheap.

    bool storesMatter = false;
    for (const auto &[key, detail] : result.doubts) {
      const bool matters =
          !failed && (detailed.steps <= cheapRun_ || bearsOut(detailed, key, detail));
      storesMatter |= matters && detail == Detail::StoredValues;
      if (!matters) {
        clearedDoubts_.insert(key);
      }
    }
    if (failed) {
      result.gaps.insert("the step budget ran out while following the values in shared memory");
      break;
    }
    if (storesMatter) {
      detail_ = Detail::StoredValues;
    }
    // The shorter path serves the search as well, and takes far less memory to keep.
    if (detailed.end == End::Finished) {
      detailed.path = std::move(result.path);
    }
    result = std::move(detailed);
    level = wanted;
  }
  record(setup, result);
  return result;
}

void Runner::record(const RunSetup &setup, const RunResult &result) {
  if (setup.purpose == RunSetup::Purpose::Trial) {
    return;
  }
  const bool trapped = result.end == End::Trapped;
  coveredMore_ = progress_.add(result.coverage);
  sawMore_ = false;
  for (const Sighting &sighting : result.sightings) {
    sawMore_ |= sightings_.insert(sighting.key).second;
  }
  ranAny_ = true;
  ranToEnd_ |= !trapped;
  trapRestsOnGuess_ |= trapped && (result.taints != 0 || setup.scenario.blockAssumed);
  if (setup.purpose != RunSetup::Purpose::Small) {
    gaps_.insert(result.gaps.begin(), result.gaps.end());
  }
  if (result.end == End::OutOfSteps && setup.purpose == RunSetup::Purpose::Generic) {
    gaps_.insert("the step budget ran out");
  }
}

std::vector<std::string> Runner::gaps() const {
  std::vector<std::string> gaps(gaps_.begin(), gaps_.end());
  if (!ranAny_) {
    gaps.emplace_back("no launch has a block shape that a GPU accepts");
  } else if (!ranToEnd_ && trapRestsOnGuess_) {
    gaps.emplace_back("every input that was tried fails an assertion");
  }
  std::ranges::move(progress_.gaps(), std::back_inserter(gaps));
  return gaps;
}

} // namespace smemlint::search
