#include "smemlint/search/runner.h"

#include "search/reach.h"
#include "search/sampler.h"
#include "smemlint/program/scalars.h"
#include "smemlint/program/targets.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace smemlint::search {

using End = RunResult::End;
using symbolic::Input;

namespace {

/// A run that costs no more than this settles all its doubts. The instances of a template share it.
constexpr uint64_t kCheapRun = 4'000'000;
/// The instances of a template share this many runs of full length. Each may always make one that
/// is some times as long as its longest so far.
constexpr uint64_t kLongRuns = 8;
constexpr uint64_t kLongerRun = 2;
/// A larger cluster gets more steps.
constexpr uint64_t kBlocksPerBudget = 4;

void trace(const program::Program &program, const Plan &plan, Detail detail,
           const RunResult &result) {
  static const bool kWanted = std::getenv("SMEMLINT_TRACE_RUNS") != nullptr;
  if (!kWanted) {
    return;
  }
  const auto name = [](auto value, std::initializer_list<const char *> names) {
    return names.begin()[static_cast<size_t>(value)];
  };
  const Dim3 &block = plan.scenario.block;
  std::cerr << program.name << ": " << block.x << 'x' << block.y << 'x' << block.z << ' ' << "at "
            << plan.scenario.blockIndex.x << ',' << plan.scenario.blockIndex.y << ' '
            << name(plan.purpose, {"generic", "small", "solved", "trial", "counterexample"}) << ' '
            << name(plan.policy, {"toward", "away", "alternate", "mixed", "untaken"}) << ' '
            << name(detail, {"addresses", "values", "everything"}) << ' '
            << name(result.end, {"finished", "trapped", "out of steps"}) << ", " << result.steps
            << " steps, " << result.sightings.size() << " events, data "
            << plan.dataScale.value_or(0) << ", arguments";
  for (const ArgumentValue &argument : result.arguments) {
    std::cerr << ' ' << program.objects[argument.parameter].name << '=' << argument.bits;
  }
  std::cerr << '\n';
}

bool isDoubt(const Sighting &sighting) { return sighting.has(kValuesUnknown | kUseUnknown); }

/// Whether a run with more detail shows what a doubt was about.
bool bearsOut(const RunResult &result, const Sighting &doubt) {
  return std::ranges::any_of(result.sightings, [&](const Sighting &sighting) {
    return sighting.key == doubt.key && !isDoubt(sighting);
  });
}

} // namespace

std::vector<Input> inputsOf(const Program &program, const Plan &plan, const Path &path) {
  const symbolic::Launch &launch = *plan.scenario.launch;
  std::vector<symbolic::ExprId> roots{plan.scenario.dynamicBytes ? launch.dynamicBytes
                                                                 : symbolic::kNoExpr};
  if (!plan.scenario.blockInferred) {
    roots.insert(roots.end(), launch.block.begin(), launch.block.end());
  }
  std::vector<bool> used = unknownsOf(launch, roots);
  std::set<uint32_t> leaves;
  for (const Value &value : path.consulted) {
    collectLeaves(path.terms, value, leaves);
  }
  // A term that grew too large has lost its inputs, which may be any of the arguments'.
  if (std::ranges::any_of(leaves, [&](uint32_t leaf) {
        return path.terms[leaf].signature == 0 &&
               std::ranges::count(path.inputs, leaf, &InputLeaf::term) == 0;
      })) {
    std::ranges::copy(argumentValues(launch), std::back_inserter(roots));
    used = unknownsOf(launch, roots);
  }
  std::vector<Input> arguments;
  for (const InputLeaf &leaf : path.inputs) {
    if (leaves.contains(leaf.term) && leaf.kind == InputLeaf::Kind::HostUnknown) {
      used[leaf.slot.first] = true;
    } else if (leaves.contains(leaf.term) && leaf.kind == InputLeaf::Kind::Argument) {
      arguments.push_back({Input::Kind::Argument, leaf.slot, leaf.min, leaf.max,
                           scalarAt(program, leaf.slot.first, leaf.slot.second).name});
    }
  }
  for (const uint32_t side : plan.scenario.guessedSides) {
    used[side] = false;
  }
  std::vector<Input> inputs;
  for (uint32_t index = 0; index < used.size(); ++index) {
    if (const symbolic::Unknown &unknown = launch.unknowns[index]; used[index]) {
      inputs.push_back(
          {Input::Kind::HostUnknown, {index, 0}, unknown.min, unknown.max, unknown.name});
    }
  }
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  return inputs;
}

bool fixTheSame(const symbolic::Scenario &a, const symbolic::Scenario &b) {
  const auto fixedIn = [](const symbolic::Scenario &scenario) {
    const symbolic::Launch &launch = *scenario.launch;
    const auto isFixed = [&](const symbolic::Argument &argument) {
      return isConstant(launch, {&argument.value, 1});
    };
    return std::tuple(scenario.block, scenario.cluster, scenario.dynamicBytes,
                      evaluateArguments(launch, evaluateAll(launch, scenario.values), isFixed));
  };
  return fixedIn(a) == fixedIn(b);
}

Runner::Runner(const Program &program, Options options)
    : graph(program), shapes(graph), options(std::move(options)), progress(graph, shapes) {}

uint32_t Runner::mostThreads() const {
  return program().maxThreads == 0 ? kMostThreads : std::min(program().maxThreads, kMostThreads);
}

bool Runner::hasWork() const {
  return std::ranges::any_of(shapes.loops, &LoopShape::mayBeStuck) ||
         std::ranges::any_of(program().instructions, synchronises) ||
         std::ranges::count(program().objects, Space::Shared, &Object::space) != 0;
}

bool Runner::runsAlike(const symbolic::Scenario &a, const symbolic::Scenario &b) {
  const Slice &slice = sliceAt(Detail::Addresses);
  std::vector<const Instruction *> reads;
  for (uint32_t id = 0; id < program().instructions.size(); ++id) {
    const Instruction &instruction = program().instructions[id];
    if (slice.movesValues[id] && (instruction.op == Op::Load || instruction.op == Op::Copy) &&
        graph.reads(instruction).shared == 0 && graph.reads(instruction).local.none()) {
      reads.push_back(&instruction);
    }
  }
  const auto isRead = [&](const symbolic::Argument &argument) {
    return std::ranges::any_of(reads, [&](const Instruction *read) {
      const Operand &address = read->operands[0];
      return read->op == Op::Copy || address.kind != Operand::Kind::Address ||
             (address.index == argument.parameter &&
              address.bits < argument.offset + argument.bytes &&
              argument.offset < address.bits + read->results.size() * read->width / 8);
    });
  };
  const auto seenIn = [&](const symbolic::Scenario &scenario) {
    const symbolic::Launch &launch = *scenario.launch;
    const std::vector<int64_t> results = evaluateAll(launch, scenario.values);
    auto values = evaluateArguments(launch, results, isRead);
    for (const symbolic::TensorMap &map : launch.tensorMaps) {
      values.push_back({map.parameter, map.offset,
                        map.boxBytes == symbolic::kNoExpr ? 0 : results[map.boxBytes]});
    }
    return std::tuple(scenario.grid, scenario.block, scenario.cluster, scenario.blockIndex,
                      scenario.dynamicBytes, values);
  };
  return seenIn(a) == seenIn(b);
}

Slice &Runner::sliceAt(Detail detail) {
  std::optional<Slice> &slice = slices_[static_cast<size_t>(detail)];
  if (!slice) {
    slice.emplace(graph, shapes, detail);
    if (detail == Detail::StoredValues && !options.lessons->needsExactValues) {
      slice->allowHashes(graph);
    }
  }
  return *slice;
}

Outcome Runner::followUnwritten(const Plan &plan, const std::set<uint32_t> &loads, Detail present) {
  const std::optional<Carriers> carriers = findCarriers(graph, loads);
  if (!carriers) {
    return runOn(plan, sliceAt(Detail::Everything), Detail::Everything);
  }
  Slice slice(graph, shapes, present, &*carriers);
  if (present == Detail::StoredValues && !options.lessons->needsExactValues) {
    slice.allowHashes(graph, &*carriers);
  }
  return runOn(plan, slice, Detail::Everything);
}

Outcome Runner::runOn(const Plan &plan, Slice &slice, Detail detail) {
  RunSetup setup{.scenario = plan.scenario,
                 .misalignment = plan.misaligned ? 4U : 0U,
                 .warpAccesses = options.warpAccesses && plan.purpose != Plan::Purpose::Trial};
  setup.steps *=
      options.effort * std::max<uint64_t>(plan.scenario.cluster.volume() / kBlocksPerBudget, 1);
  // One of many instances may not spend on a variation what would do for all their first runs.
  if (detail == Detail::Addresses && longestRun_ != 0 && !plan.patient) {
    setup.steps = std::min(setup.steps, std::max(kLongerRun * longestRun_,
                                                 options.shareOf(kLongRuns * setup.steps, 0)));
  }
  setup.loopSteps = plan.patient ? setup.steps : setup.loopSteps * options.effort;
  setup.warpOrder.resize(plan.warpsApart ? 1 : 0);
  Sampler sampler(graph, plan, progress.coverage());
  Replay oracle(plan.given, &sampler);
  Outcome outcome{plan, runBlock(graph, shapes, slice, setup, oracle)};
  outcome.inputs = inputsOf(program(), plan, outcome.result.path);
  if (sampler.choseSize()) {
    outcome.inputs.push_back({.kind = Input::Kind::DataScale});
  }
  outcome.choseData = sampler.choseData();
  outcome.sawTileCount = sampler.sawTileCount();
  std::vector<Sighting> &sightings = outcome.result.sightings;
  outcome.readUnwritten = std::ranges::any_of(sightings, [](const Sighting &sighting) {
    return sighting.is<UninitializedRead>() && !sighting.has(kAtAssumedAddress | kAtDataIndex) &&
           !sighting.either(Trait::kCollective);
  });
  for (Sighting &sighting : sightings) {
    if (sighting.has(kIndexUnbounded) &&
        program().instructions[sighting.instruction].site == plan.boundedSite) {
      sighting.circumstances &= ~kIndexUnbounded;
    }
  }
  std::erase_if(sightings, options.isExcused);
  // Trials and replays have budgets of their own, so that they cannot starve the search.
  const bool searches =
      plan.purpose != Plan::Purpose::Trial && plan.purpose != Plan::Purpose::Counterexample;
  // A run that is too long for its budget gets no further when it is varied, so it must leave
  // room for smaller ones.
  const bool unfinished = outcome.result.end == End::OutOfSteps;
  steps_ += searches ? outcome.result.steps / (unfinished && !ranOutOfSteps_ ? 4 : 1) : 0;
  replaySteps_ += plan.purpose == Plan::Purpose::Counterexample ? outcome.result.steps : 0;
  allSteps_ += outcome.result.steps;
  ranOutOfSteps_ |= unfinished;
  longestRun_ = std::max(longestRun_, unfinished ? 0 : outcome.result.steps);
  trace(program(), plan, detail, outcome.result);
  // Stores whose hashes differ may yet be of the same value.
  if (std::ranges::any_of(sightings, &Sighting::is<Race>) &&
      std::ranges::count(slice.hashes, true) != 0) {
    options.lessons->needsExactValues = true;
    slice.hashes.assign(slice.hashes.size(), false);
    return runOn(plan, slice, detail);
  }
  return outcome;
}

bool Runner::isCheap(const RunResult &result) const {
  return result.steps <= kCheapRun * options.effort / options.instances;
}

/// What was harmless once is not looked into again, unless that is cheap or asked for.
Outcome Runner::settle(Outcome outcome, Doubts doubts) {
  std::vector<Sighting> open;
  std::set<uint32_t> loads;
  Detail present = detail_;
  std::set<Shortcut> unsettled;
  const auto leave = [&](const Sighting &doubt) {
    unsettled.insert(
        {doubt.has(kUseUnknown) ? Shortcut::Kind::UnwrittenValues : Shortcut::Kind::StoredValues,
         program().instructions[doubt.instruction].site});
  };
  // A counterexample that overruns an array has shown what it was for, and the rest may follow.
  const bool isDone = outcome.plan.purpose == Plan::Purpose::Counterexample &&
                      !isCheap(outcome.result) &&
                      std::ranges::any_of(outcome.result.sightings, &Sighting::is<OutOfBounds>);
  for (const Sighting &sighting : outcome.result.sightings) {
    if (!isDoubt(sighting)) {
      continue;
    }
    if (isDone || (doubts == Doubts::SettleOnce && clearedDoubts_.contains(sighting.key) &&
                   !outcome.result.isExact())) {
      leave(sighting);
      continue;
    }
    open.push_back(sighting);
    if (sighting.has(kUseUnknown)) {
      loads.insert(sighting.instruction);
    } else {
      present = Detail::StoredValues;
    }
  }
  if (!open.empty() && !outcome.trapped()) {
    Outcome detailed = loads.empty() ? runOn(outcome.plan, sliceAt(present), present)
                                     : followUnwritten(outcome.plan, loads, present);
    const bool failed = detailed.result.end == End::OutOfSteps;
    const bool cheap = isCheap(detailed.result);
    for (const Sighting &doubt : open) {
      if (failed) {
        leave(doubt);
      }
      if (failed || (!cheap && !bearsOut(detailed.result, doubt))) {
        clearedDoubts_.insert(doubt.key);
      } else if (doubt.has(kValuesUnknown) && (cheap || !borneOut_.insert(doubt.key).second)) {
        detail_ = Detail::StoredValues;
      }
    }
    if (!failed) {
      // The shorter path serves the search as well, and takes far less memory to keep. What only
      // the values rest on decides no address, but it does decide whether two stores agree.
      detailed.result.path = std::move(outcome.result.path);
      const bool compared = std::ranges::any_of(
          open, [](const Sighting &doubt) { return doubt.has(kValuesUnknown); });
      detailed.result.taints = outcome.result.taints | (compared ? detailed.result.taints : 0);
      detailed.result.shortcuts.merge(outcome.result.shortcuts);
      detailed.inputs = std::move(outcome.inputs);
      outcome = std::move(detailed);
    }
  }
  outcome.result.shortcuts.merge(unsettled);
  return outcome;
}

Outcome Runner::run(const Plan &plan, Doubts doubts) {
  const Detail detail = doubts == Doubts::Ignore ? Detail::Addresses : detail_;
  Outcome outcome = runOn(plan, sliceAt(detail), detail);
  if (doubts != Doubts::Ignore) {
    outcome = settle(std::move(outcome), doubts);
  }
  std::erase_if(outcome.result.sightings, isDoubt);
  record(outcome);
  return outcome;
}

void Runner::record(const Outcome &outcome) {
  if (outcome.plan.purpose == Plan::Purpose::Trial) {
    return;
  }
  coveredMore_ = progress.add(outcome.result.coverage);
  sawMore_ = false;
  for (const Sighting &sighting : outcome.result.sightings) {
    sawMore_ |= sightings_.insert(sighting.key).second;
  }
}

} // namespace smemlint::search
