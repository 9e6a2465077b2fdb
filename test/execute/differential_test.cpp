// Random small kernels get the same verdict from the engine as from a plain simulator, which knows
// nothing of clocks: it runs the threads in many orders and sees whether two accesses ever swap.

#include "builder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace smemlint::execute::test {
namespace {

constexpr uint32_t kThreads = 64;
constexpr uint32_t kCells = 128;

struct Statement {
  enum class Kind : uint8_t { Load, Store, Atomic, Barrier, SyncWarp };
  Kind kind = Kind::Load;
  uint32_t belowThread = kThreads;
  // The cell is (thread * scale + trip * drift + shift) % cells, which may pass the array's end.
  uint32_t scale = 1;
  uint32_t drift = 0;
  uint32_t shift = 0;
  uint32_t cells = kCells;

  [[nodiscard]] bool waits() const { return kind >= Kind::Barrier; }
};

struct Kernel {
  std::vector<Statement> body;
  uint32_t trips = 1;
};

struct Faults {
  bool races = false;
  bool overruns = false;
};

Kernel generate(std::mt19937 &random) {
  const auto pick = [&]<typename T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  using enum Statement::Kind;
  Kernel kernel{.trips = pick({1U, 1U, 2U, 3U})};
  for (uint32_t count = 2 + random() % 6; count > 0; --count) {
    kernel.body.push_back({pick({Load, Load, Store, Store, Atomic, Barrier, Barrier, SyncWarp}),
                           pick({kThreads, kThreads, 32U, 16U, 1U}), pick({1U, 1U, 1U, 2U, 0U}),
                           pick({0U, 0U, 64U, 1U}), pick({0U, 0U, 1U, 16U, 32U, 64U}),
                           pick({kCells, kCells, kCells, 32U, 64U, kCells + 1})});
  }
  return kernel;
}

class Simulator {
public:
  explicit Simulator(const Kernel &kernel) : kernel_(kernel) {}

  /// Runs with the threads' priorities given by `order`: the first that can move always does.
  void run(const std::vector<uint32_t> &order) {
    std::vector<uint32_t> next(kThreads);
    std::map<uint32_t, std::vector<Touch>> touches;
    const auto length = static_cast<uint32_t>(kernel_.body.size()) * kernel_.trips;
    const auto canMove = [&](uint32_t thread) {
      if (next[thread] == length) {
        return false;
      }
      const Statement &statement = kernel_.body[next[thread] % kernel_.body.size()];
      const bool warpOnly = statement.kind == Statement::Kind::SyncWarp;
      const auto first = next.begin() + (warpOnly ? thread / 32 * 32 : 0);
      return !statement.waits() ||
             *std::min_element(first, first + (warpOnly ? 32 : kThreads)) >= next[thread];
    };
    for (auto mover = order.begin();
         (mover = std::ranges::find_if(order, canMove)) != order.end();) {
      step({*mover, next[*mover]++}, touches);
    }
  }

  [[nodiscard]] Faults verdict() const { return verdict_; }

private:
  using Touch = std::pair<uint32_t, uint32_t>; // A thread, and how far it has got.

  [[nodiscard]] const Statement &statementOf(const Touch &touch) const {
    return kernel_.body[touch.second % kernel_.body.size()];
  }

  void step(const Touch &touch, std::map<uint32_t, std::vector<Touch>> &touches) {
    const Statement &statement = statementOf(touch);
    if (statement.waits() || touch.first >= statement.belowThread) {
      return;
    }
    const auto trip = static_cast<uint32_t>(touch.second / kernel_.body.size());
    const uint32_t cell =
        (touch.first * statement.scale + trip * statement.drift + statement.shift) %
        statement.cells;
    if (cell >= kCells) {
      verdict_.overruns = true;
      return;
    }
    for (const Touch &earlier : touches[cell]) {
      if (statementOf(earlier).kind != statement.kind || statement.kind == Statement::Kind::Store) {
        seen_.insert({earlier, touch});
        verdict_.races |= seen_.contains({touch, earlier});
      }
    }
    touches[cell].push_back(touch);
  }

  const Kernel &kernel_;
  std::set<std::pair<Touch, Touch>> seen_;
  Faults verdict_;
};

Faults simulate(const Kernel &kernel) {
  Simulator simulator(kernel);
  std::vector<uint32_t> order(kThreads);
  std::iota(order.begin(), order.end(), 0);
  simulator.run(order);
  std::ranges::reverse(order);
  simulator.run(order);
  return simulator.verdict();
}

void build(Builder &b, uint32_t array, const Statement &statement, Operand trip) {
  if (statement.waits()) {
    statement.kind == Statement::Kind::Barrier ? b.barrier() : b.syncWarp();
    return;
  }
  b.branch(b.apply(Op::ULt, b.thread(), number(statement.belowThread)), [&] {
    const Operand moved = b.apply(Op::Add, b.apply(Op::Mul, b.thread(), number(statement.scale)),
                                  b.apply(Op::Mul, trip, number(statement.drift)));
    const Operand index = b.apply(Op::URem, b.apply(Op::Add, moved, number(statement.shift)),
                                  number(statement.cells));
    if (statement.kind == Statement::Kind::Store) {
      b.store(array, index, b.input(b.thread()));
    } else if (statement.kind == Statement::Kind::Load) {
      b.load(array, index);
    } else {
      b.atomicAdd(array, index);
    }
  });
}

Faults analyse(const Kernel &kernel) {
  Builder b;
  const uint32_t array = b.shared(kCells);
  b.loop(number(kernel.trips), [&](Operand trip) {
    for (const Statement &statement : kernel.body) {
      build(b, array, statement, trip);
    }
  });
  const Verdict exploration = b.run(kThreads);
  EXPECT_TRUE(exploration.report.reason.empty());
  return {!eventsOf<Race>(exploration).empty(), !eventsOf<OutOfBounds>(exploration).empty()};
}

TEST(Differential, TheEngineAgreesWithASimulator) {
  constexpr uint32_t kKernels = 1000;
  uint32_t racy = 0;
  for (uint32_t seed = 0; seed < kKernels; ++seed) {
    std::mt19937 random(seed);
    const Kernel kernel = generate(random);
    const Faults expected = simulate(kernel);
    const Faults actual = analyse(kernel);
    EXPECT_EQ(actual.races, expected.races) << "seed " << seed;
    EXPECT_EQ(actual.overruns, expected.overruns) << "seed " << seed;
    racy += expected.races ? 1 : 0;
  }
  EXPECT_GT(racy, kKernels / 5);
  EXPECT_LT(racy, kKernels * 4 / 5);
}

} // namespace
} // namespace smemlint::execute::test
