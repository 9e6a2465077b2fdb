#include "builder.h"
#include "smemlint/execute/run.h"

#include <gtest/gtest.h>

#include <random>

namespace smemlint::execute::test {
namespace {

class Dice : public Oracle {
public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  uint64_t argument(ParameterSlot /*slot*/, uint64_t /*most*/) override { return random_() % 64; }
  std::optional<uint64_t> contents(uint64_t /*address*/) override { return random_() % 80; }
  void settle(const Question & /*question*/, Terms & /*terms*/) override {
    ADD_FAILURE() << "all data has a value";
  }

private:
  std::mt19937 random_;
};

/// All that tells one run of the kernel below from another.
std::vector<int64_t> traceOf(const RunResult &result) {
  std::vector<int64_t> trace;
  for (const LoadedValue &value : result.data) {
    trace.insert(trace.end(), {value.offset, static_cast<int64_t>(value.bits)});
  }
  for (const Sighting &sighting : result.sightings) {
    const auto *race = std::get_if<Race>(&sighting.event);
    const Access &access =
        race != nullptr ? race->later : std::get<OutOfBounds>(sighting.event).access;
    trace.insert(trace.end(), {access.instruction, access.thread.index.x, access.offset});
  }
  return trace;
}

TEST(Replay, ARecordingRepeatsItsRunExactly) {
  Builder b;
  const uint32_t s = b.shared(64);
  b.branch(b.apply(Op::SLt, b.thread(), b.parameter()),
           [&] { b.store(s, b.input(b.thread()), b.thread()); });
  const Graph graph(b.program());
  const LoopShapes shapes(graph);
  const Slice slice(graph, shapes, Detail::Addresses);
  const RunSetup setup{b.scenarios(64).all.front()};
  std::set<std::vector<int64_t>> traces;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const RunResult first = runBlock(graph, shapes, slice, setup, dice);
    const Recording recording = record(first);
    Replay replay(recording);
    EXPECT_EQ(traceOf(runBlock(graph, shapes, slice, setup, replay)), traceOf(first))
        << "seed " << seed;
    traces.insert(traceOf(first));
  }
  EXPECT_GT(traces.size(), 10U);
}

} // namespace
} // namespace smemlint::execute::test
