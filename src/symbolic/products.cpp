#include "symbolic/products.h"

#include "symbolic/ranges.h"

#include <numeric>

namespace smemlint::symbolic {
namespace {

constexpr size_t kLargestGroup = 12;
constexpr int64_t kLargestFactor = int64_t{1} << 31;

} // namespace

void Products::note(ExprId sum) {
  std::map<ExprId, std::vector<std::pair<ExprId, int64_t>>> byFactor;
  for (const auto &[atom, coefficient] : pool_.linear(sum).terms) {
    std::vector<ExprId> factors = pool_.factorsOf(atom);
    if (factors.size() < 2) {
      continue;
    }
    if (std::ranges::count(products_, atom) == 0) {
      products_.push_back(atom);
    }
    for (size_t index = 0; index < factors.size(); ++index) {
      ExprId rest = Pool::kTrue;
      for (size_t other = 0; other < factors.size(); ++other) {
        rest = other == index ? rest : pool_.multiply(rest, factors[other]);
      }
      if (index == 0 || factors[index] != factors[index - 1]) {
        byFactor[factors[index]].emplace_back(rest, coefficient);
      }
    }
  }
  for (const auto &[factor, parts] : byFactor) {
    std::vector<ExprId> &group = groups_[factor];
    const auto add = [&](ExprId cofactor) {
      if (group.size() < kLargestGroup && std::ranges::count(group, cofactor) == 0) {
        group.push_back(cofactor);
      }
    };
    int64_t divisor = 0;
    for (const auto &[rest, coefficient] : parts) {
      add(rest);
      divisor = std::gcd(divisor, coefficient);
    }
    // The two sides of a comparison.
    for (const int64_t sign : {1, -1}) {
      ExprId side = Pool::kFalse;
      for (const auto &[rest, coefficient] : parts) {
        side = coefficient * sign > 0
                   ? pool_.add(side, pool_.times(rest, coefficient * sign / divisor))
                   : side;
      }
      if (side != Pool::kFalse) {
        add(side);
      }
    }
  }
}

std::vector<ExprId> Products::orderLemmas() {
  std::vector<ExprId> lemmas;
  for (const auto &[factor, group] : groups_) {
    const ExprId positive = pool_.atMost(Pool::kFalse, factor);
    const auto relate = [&](ExprId a, ExprId b) {
      const ExprId first = pool_.multiply(a, factor);
      const ExprId second = pool_.multiply(b, factor);
      lemmas.push_back(pool_.implies(pool_.equal(a, b), pool_.equal(first, second)));
      lemmas.push_back(pool_.implies(pool_.both(positive, pool_.below(a, b)),
                                     pool_.atMost(pool_.add(first, factor), second)));
      lemmas.push_back(pool_.implies(pool_.both(positive, pool_.below(b, a)),
                                     pool_.atMost(pool_.add(second, factor), first)));
    };
    for (size_t index = 0; index < group.size(); ++index) {
      relate(group[index], Pool::kFalse);
      relate(group[index], Pool::kTrue);
      if (const int64_t most = pool_.range(group[index]).high; most < kLargestFactor / 2) {
        relate(group[index], pool_.constant(most));
      }
      for (size_t other = 0; other < index; ++other) {
        relate(group[index], group[other]);
      }
    }
  }
  return lemmas;
}

/// The tangent planes at the model's point.
std::vector<ExprId> Products::corrections(const std::function<int64_t(ExprId)> &valueOf) {
  std::vector<ExprId> lemmas;
  for (const ExprId product : products_) {
    const auto [a, b, unused] = pool_[product].operands;
    const int64_t x = valueOf(a);
    const int64_t y = valueOf(b);
    if (__int128_t{x} * y == valueOf(product)) {
      continue;
    }
    const auto near = [](int64_t value) {
      return std::clamp(value, -kLargestFactor, kLargestFactor);
    };
    const ExprId fromX = pool_.plus(a, -near(x));
    const ExprId fromY = pool_.plus(b, -near(y));
    const ExprId error = pool_.multiply(fromX, fromY);
    for (const int64_t signX : {1, -1}) {
      for (const int64_t signY : {1, -1}) {
        lemmas.push_back(
            pool_.implies(pool_.both(pool_.atMost(Pool::kFalse, pool_.times(fromX, signX)),
                                     pool_.atMost(Pool::kFalse, pool_.times(fromY, signY))),
                          pool_.atMost(Pool::kFalse, pool_.times(error, signX * signY))));
      }
    }
  }
  return lemmas;
}

std::vector<ExprId> Products::pins(const std::function<int64_t(ExprId)> &valueOf) {
  std::vector<ExprId> equations;
  for (const ExprId product : products_) {
    // Older expressions are the inputs, which the newer ones adapt to.
    const ExprId factor = pool_[product].operands[0];
    equations.push_back(pool_.equal(factor, pool_.constant(valueOf(factor))));
  }
  return equations;
}

} // namespace smemlint::symbolic
