#include "simulator.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace smemlint::execute::test {
namespace {

class Simulator {
public:
  Simulator(const RandomKernel &kernel, uint32_t argument) : kernel_(kernel), argument_(argument) {}

  Faults faults;

  /// Runs with the threads' priorities given by `order`: the first that can move always does.
  void run(const std::vector<uint32_t> &order) {
    std::vector<uint32_t> next(kThreads);
    std::map<uint32_t, std::vector<Touch>> touches;
    const auto length = static_cast<uint32_t>(kernel_.body.size()) * valueOf(kernel_.trips);
    const auto canMove = [&](uint32_t thread) {
      if (next[thread] == length) {
        return false;
      }
      const ptrdiff_t group = statementOf({thread, next[thread]}).meeting();
      const auto first = next.begin() + thread / group * group;
      return std::all_of(first, first + group,
                         [&](uint32_t other) { return other >= next[thread]; });
    };
    for (auto mover = order.begin(); !faults.races || !faults.overruns;) {
      mover = std::ranges::find_if(order, canMove);
      if (mover == order.end()) {
        break;
      }
      step({*mover, next[*mover]++}, touches);
    }
  }

private:
  using Touch = std::pair<uint32_t, uint32_t>; // A thread, and how far it has got.

  [[nodiscard]] uint32_t valueOf(uint32_t value) const {
    return value == kArgument ? argument_ : value;
  }
  [[nodiscard]] const Statement &statementOf(const Touch &touch) const {
    return kernel_.body[touch.second % kernel_.body.size()];
  }
  static bool conflict(Statement::Kind a, Statement::Kind b) {
    using enum Statement::Kind;
    return (a != Load || b != Load) && (a < AtomicAdd || b < AtomicAdd);
  }

  void step(const Touch &touch, std::map<uint32_t, std::vector<Touch>> &touches) {
    const Statement &statement = statementOf(touch);
    if (!statement.accesses() || touch.first >= valueOf(statement.belowThread)) {
      return;
    }
    const auto trip = static_cast<uint32_t>(touch.second / kernel_.body.size());
    const uint32_t cell =
        (touch.first * statement.scale + trip * statement.drift + statement.shift) %
        statement.cells;
    if (cell >= kCells) {
      faults.overruns = true;
      return;
    }
    for (const Touch &earlier : touches[cell]) {
      if (!faults.races && earlier.first != touch.first &&
          conflict(statementOf(earlier).kind, statement.kind)) {
        seen_.insert({earlier, touch});
        faults.races = seen_.contains({touch, earlier});
      }
    }
    touches[cell].push_back(touch);
  }

  const RandomKernel &kernel_;
  uint32_t argument_;
  std::set<std::pair<Touch, Touch>> seen_;
};

} // namespace

Faults simulate(const RandomKernel &kernel, uint32_t argument, unsigned orders) {
  Simulator simulator(kernel, argument);
  std::vector<uint32_t> order(kThreads);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(argument);
  for (unsigned made = 0; made < orders; ++made) {
    simulator.run(order);
    if (made % 2 == 0) {
      std::ranges::reverse(order);
    } else {
      std::ranges::shuffle(order, random);
    }
  }
  return simulator.faults;
}

} // namespace smemlint::execute::test
