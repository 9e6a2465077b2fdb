#include "search/scenario/value_search.h"

#include "smemlint/program/arithmetic.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/ADT/SmallBitVector.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace smemlint::search {

using namespace symbolic;
namespace {

using program::Op;

constexpr unsigned kPasses = 5;
constexpr size_t kMaxCandidates = 96;
constexpr int64_t kLargestValue = int64_t{1} << 26;
constexpr int64_t kDefaultBytesLimit = 48 * 1024;

// What each flaw of a scenario costs; the distances between sizes add a few units.
constexpr double kInvalid = 10000;
constexpr double kOverriddenDefault = 400;
constexpr double kImplausible = 150;
constexpr double kOdd = 15;
constexpr double kGoodEnough = 4;
constexpr double kDoublingsPerUnit = 4;

/// How many doublings lie between two sizes.
double distance(int64_t a, int64_t b) {
  const auto size = [](int64_t value) { return std::max(static_cast<double>(value), 0.5); };
  return a == b ? 0 : std::abs(std::log2(size(a) / size(b)));
}

/// 0 within [low, high], and else `price` and more the further outside.
double outside(int64_t value, int64_t low, int64_t high, double price) {
  const int64_t nearest = std::clamp(value, low, high);
  return nearest == value ? 0 : price * (1 + distance(value, nearest) / 16);
}

} // namespace

ValueSearch::ValueSearch(const Launch &launch, BlockShapes &shapes)
    : launch_(launch), shapes_(shapes), feedsBlock_(unknownsOf(launch, launch.block)),
      feedsBytes_(unknownsOf(launch, {&launch.dynamicBytes, 1})) {
  for (const Unknown &unknown : launch.unknowns) {
    ranges_.push_back({unknown.min, unknown.max});
  }
  findDependents();
  findDefaults();
  findCaps();
  findParts();
}

void ValueSearch::findParts() {
  all_.guards = launch_.guards;
  all_.arguments = argumentValues(launch_);
  std::erase_if(all_.arguments, [&](ExprId id) { return !varies(id); });
  all_.shape = true;
  for (const std::vector<ExprId> &dependents : dependents_) {
    const auto depends = [&](ExprId id) { return std::ranges::binary_search(dependents, id); };
    Parts &parts = fedBy_.emplace_back();
    std::ranges::copy_if(all_.guards, std::back_inserter(parts.guards), depends);
    std::ranges::copy_if(all_.arguments, std::back_inserter(parts.arguments), depends);
    std::ranges::copy_if(all_.divisors, std::back_inserter(parts.divisors), depends);
    std::ranges::copy_if(all_.defaults, std::back_inserter(parts.defaults), depends,
                         &Default::condition);
    parts.shape = std::ranges::any_of(launch_.grid, depends) ||
                  std::ranges::any_of(launch_.block, depends) || depends(launch_.dynamicBytes);
  }
}

void ValueSearch::findCaps() {
  const std::vector<bool> passed = unknownsOf(launch_, argumentValues(launch_));
  const auto isWork = [&](ExprId id) { return overlap(passed, unknownsOf(launch_, {&id, 1})); };
  for (const ExprId extent : launch_.grid) {
    const Expr &expr = launch_.expressions[extent];
    const auto [a, b, unused] = expr.operands;
    if ((expr.op == Op::SMin || expr.op == Op::UMin) && isWork(a) != isWork(b)) {
      caps_.push_back(isWork(a) ? Cap{a, b} : Cap{b, a});
    }
  }
}

void ValueSearch::findDependents() {
  const std::vector<Expr> &expressions = launch_.expressions;
  varies_.resize(expressions.size());
  dependents_.resize(launch_.unknowns.size());
  std::vector<llvm::SmallBitVector> unknowns(expressions.size(),
                                             llvm::SmallBitVector(dependents_.size()));
  for (ExprId id = 0; id < expressions.size(); ++id) {
    const Expr &expr = expressions[id];
    if (expr.kind == Expr::Kind::Unknown) {
      unknowns[id].set(expr.value);
    }
    for (const ExprId operand : expr.operands) {
      if (operand != kNoExpr) {
        unknowns[id] |= unknowns[operand];
      }
    }
    varies_[id] = unknowns[id].any();
    for (const unsigned unknown : unknowns[id].set_bits()) {
      dependents_[unknown].push_back(id);
    }
  }
  for (const Expr &expr : expressions) {
    if (expr.kind == Expr::Kind::Apply && isDivision(expr.op) && varies(expr.operands[1])) {
      all_.divisors.push_back(expr.operands[1]);
    }
  }
}

void ValueSearch::findDefaults() {
  for (const Expr &expr : launch_.expressions) {
    const auto &[condition, first, second] = expr.operands;
    if (expr.kind != Expr::Kind::Apply || expr.op != Op::Select ||
        varies(first) == varies(second)) {
      continue;
    }
    const ExprId replacement = varies(first) ? first : second;
    const ExprId usual = varies(first) ? second : first;
    const bool unset = launch_.expressions[usual].value == 0;
    if (!unset && launch_.expressions[replacement].kind == Expr::Kind::Unknown &&
        !overlap(unknownsOf(launch_, {&condition, 1}), unknownsOf(launch_, {&replacement, 1}))) {
      all_.defaults.push_back({condition, replacement == second});
    }
  }
}

int64_t ValueSearch::threads() const {
  int64_t product = 1;
  for (const ExprId extent : launch_.block) {
    product *= std::clamp<int64_t>(results_[extent], 0, program::kMostThreads * 1024);
  }
  return product;
}

void ValueSearch::chooseTargets() {
  const size_t count = launch_.unknowns.size();
  values_.assign(count, 1);
  results_ = evaluateAll(launch_, values_);
  const bool fixedBlock =
      std::ranges::none_of(launch_.block, [&](ExprId id) { return varies(id); });
  const int64_t block = fixedBlock ? threads() : static_cast<int64_t>(goal_.block.volume());
  const int64_t unit = std::clamp<int64_t>(block, kWarpSize, program::kMostThreads);
  // Where the block alone accounts for the bytes, what adds to them is a margin such as a radius.
  const bool margin = fixedBlock && varies(launch_.dynamicBytes) &&
                      results_[launch_.dynamicBytes] >= 2 * unit &&
                      results_[launch_.dynamicBytes] <= 16 * unit;
  targets_.clear();
  for (size_t index = 0; index < count; ++index) {
    const auto turn = static_cast<int64_t>(index % 3);
    int64_t target = unit * (2 + turn);
    if (goal_.sizes == Goal::Sizes::Small && feedsBlock_[index]) {
      target = unit;
    } else if (goal_.sizes == Goal::Sizes::Small || (margin && feedsBytes_[index])) {
      target = int64_t{goal_.sizes == Goal::Sizes::Small ? 2 : 4} << turn;
    } else if (goal_.sizes == Goal::Sizes::Ragged) {
      target += unit / 4 + 5;
    }
    targets_.push_back(target);
  }
  aimAtShapes();
  for (size_t index = 0; index < count; ++index) {
    targets_[index] = std::clamp(targets_[index], ranges_[index].low, ranges_[index].high);
  }
}

/// An unknown that is itself an extent of the grid or the block needs no search.
void ValueSearch::aimAtShapes() {
  const auto aim = [&](ExprId extent, int64_t target) {
    if (launch_.expressions[extent].kind == Expr::Kind::Unknown) {
      targets_[launch_.expressions[extent].value] = target;
    }
  };
  const std::array<int64_t, 3> block{goal_.block.x, goal_.block.y, goal_.block.z};
  const std::vector<bool> passed = unknownsOf(launch_, argumentValues(launch_));
  for (unsigned axis = 3; axis-- > 0;) {
    const Expr &blocks = launch_.expressions[launch_.grid[axis]];
    if (blocks.kind == Expr::Kind::Unknown && !passed[blocks.value] && !feedsBytes_[blocks.value]) {
      aim(launch_.grid[axis], shapes_.readsBlockIndex(axis) ? 4 - axis : 1);
    }
  }
  for (unsigned axis = 3; axis-- > 0;) {
    aim(launch_.block[axis], block[axis]);
  }
}

std::vector<int64_t> ValueSearch::find(const Goal &goal, std::span<const int64_t> start) {
  goal_ = goal;
  chooseTargets();
  if (!start.empty()) {
    descend({start.begin(), start.end()});
    return values_;
  }
  const double fromAbove = descend(targets_);
  if (fromAbove < kGoodEnough) {
    return values_;
  }
  // A bound on a product is hard to meet one factor at a time, but easy to grow up to.
  std::vector<int64_t> first = values_;
  std::vector<int64_t> small;
  small.reserve(targets_.size());
  for (size_t index = 0; index < targets_.size(); ++index) {
    small.push_back(std::max(std::min<int64_t>(targets_[index], 2), ranges_[index].low));
  }
  if (descend(std::move(small)) >= fromAbove) {
    values_ = std::move(first);
    results_ = evaluateAll(launch_, values_);
  }
  return values_;
}

double ValueSearch::descend(std::vector<int64_t> start) {
  values_ = std::move(start);
  results_ = evaluateAll(launch_, values_);
  const size_t count = values_.size();
  for (size_t turn = 0, unchanged = 0; unchanged < count && turn < kPasses * count; ++turn) {
    // The last unknowns first: the first ones feed the block, and should stay generic.
    unchanged = improve(count - 1 - turn % count) ? 0 : unchanged + 1;
  }
  double total = costOf(all_) + (overlap(feedsBlock_, feedsBlock_) ? blockCost() : 0);
  for (size_t unknown = 0; unknown < values_.size(); ++unknown) {
    total += valueCost(unknown);
  }
  return total;
}

bool ValueSearch::valid() const {
  return shapeViolation() == 0 &&
         std::ranges::all_of(launch_.guards, [&](ExprId guard) { return results_[guard] != 0; });
}

void ValueSearch::assign(size_t unknown, int64_t value) {
  values_[unknown] = value;
  for (const ExprId id : dependents_[unknown]) {
    results_[id] = evaluate(launch_.expressions[id], results_, values_);
  }
}

bool ValueSearch::improve(size_t unknown) {
  const int64_t before = values_[unknown];
  int64_t best = before;
  double lowest = valueCost(unknown) + effectCost(unknown);
  if (lowest == 0) {
    return false;
  }
  const double reach = std::exp2(lowest * kDoublingsPerUnit);
  for (const int64_t candidate : candidates(unknown)) {
    // Most candidates lie too far from the target to be worth a look.
    if (const auto [low, high] = std::minmax<int64_t>({candidate, targets_[unknown]});
        candidate == before ||
        static_cast<double>(high) >= static_cast<double>(std::max<int64_t>(low, 1)) * reach) {
      continue;
    }
    values_[unknown] = candidate;
    const double own = valueCost(unknown);
    if (own >= lowest) {
      continue;
    }
    assign(unknown, candidate);
    if (const double price = own + effectCost(unknown); price < lowest - 1e-6) {
      lowest = price;
      best = candidate;
    }
  }
  assign(unknown, best);
  return best != before;
}

std::vector<int64_t> ValueSearch::candidates(size_t unknown) const {
  const Range range = ranges_[unknown];
  std::vector<int64_t> found;
  const auto add = [&](std::initializer_list<int64_t> values) {
    for (const int64_t value : values) {
      if (value >= range.low && value <= std::min(range.high, std::max(kLargestValue, range.low)) &&
          found.size() < kMaxCandidates && std::ranges::find(found, value) == found.end()) {
        found.push_back(value);
      }
    }
  };
  add({targets_[unknown],
       range.low,
       range.high,
       1,
       2,
       3,
       4,
       8,
       16,
       32,
       64,
       128,
       256,
       512,
       1024,
       2048,
       4096,
       16384,
       goal_.block.x,
       goal_.block.y});
  if (goal_.sizes == Goal::Sizes::BeyondGrid) {
    add({kLargestValue >> 8, kLargestValue >> 4, kLargestValue});
  }
  const int64_t tail = goal_.sizes == Goal::Sizes::Ragged ? 5 : 0;
  // What the unknown is compared with or divided by suggests values for it.
  for (const ExprId id : dependents_[unknown]) {
    const Expr &expr = launch_.expressions[id];
    const bool compares = program::isIntegerComparison(expr.op);
    if (found.size() == kMaxCandidates) {
      break;
    }
    if (expr.kind != Expr::Kind::Apply || !(compares || isDivision(expr.op))) {
      continue;
    }
    for (const ExprId operand : {expr.operands[0], expr.operands[1]}) {
      const int64_t other = std::clamp<int64_t>(results_[operand], -1, kLargestValue);
      if (compares) {
        add({other, other + 1, other - 1, 2 * other});
      } else {
        add({other, 2 * other + tail, 3 * other});
      }
    }
  }
  return found;
}

double ValueSearch::effectCost(size_t unknown) {
  return costOf(fedBy_[unknown]) + (feedsBlock_[unknown] ? blockCost() : 0);
}

double ValueSearch::costOf(const Parts &parts) const {
  double total = parts.shape ? shapeViolation() + sizeCost() : 0;
  for (const ExprId guard : parts.guards) {
    total += guardCost(guard);
  }
  for (const ExprId argument : parts.arguments) {
    const int64_t value = results_[argument];
    total += value < 0 ? kOdd : value == 0 ? 2 : 0;
    total += value > kLargestValue ? distance(value, kLargestValue) : 0;
  }
  for (const Default &choice : parts.defaults) {
    total += (results_[choice.condition] != 0) == choice.taken ? 0 : kOverriddenDefault;
  }
  for (const ExprId divisor : parts.divisors) {
    total += results_[divisor] == 0 ? kImplausible : 0;
  }
  return total;
}

double ValueSearch::guardCost(ExprId guard) const {
  if (results_[guard] != 0) {
    return 0;
  }
  // Coming closer counts, as one unknown alone may be unable to satisfy a bound.
  const Expr &expr = launch_.expressions[guard];
  const bool isBound = expr.kind == Expr::Kind::Apply && expr.op >= Op::ULt && expr.op <= Op::SLe;
  return kInvalid +
         (isBound ? kImplausible * distance(results_[expr.operands[0]], results_[expr.operands[1]])
                  : 0);
}

double ValueSearch::shapeViolation() const {
  double total = 0;
  bool blockVaries = false;
  for (unsigned axis = 0; axis < 3; ++axis) {
    blockVaries = blockVaries || varies(launch_.block[axis]);
    total += outside(results_[launch_.block[axis]], 1, program::kMostThreads, kInvalid);
    if (varies(launch_.grid[axis])) {
      total += outside(results_[launch_.grid[axis]], 1, INT32_MAX, kInvalid);
    }
  }
  total +=
      outside(threads(), 1, blockVaries ? shapes_.maxThreads() : program::kMostThreads, kInvalid);
  if (varies(launch_.dynamicBytes)) {
    total += outside(results_[launch_.dynamicBytes], 0, INT32_MAX, kInvalid);
  }
  return total;
}

double ValueSearch::blockCost() {
  const std::array<int64_t, 3> wanted{goal_.block.x, goal_.block.y, goal_.block.z};
  std::array<uint32_t, 3> extents{};
  double total = 0;
  double apart = distance(threads(), static_cast<int64_t>(goal_.block.volume()));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const int64_t extent = results_[launch_.block[axis]];
    extents[axis] = std::clamp<int64_t>(extent, 1, program::kMostThreads);
    apart += varies(launch_.block[axis]) ? distance(extent, wanted[axis]) / 2 : 0;
    total += std::has_single_bit(extents[axis]) || extent == wanted[axis] ? 0 : 2 * kOdd;
  }
  if (goal_.insistent) {
    return 2 * kOverriddenDefault * apart;
  }
  const Dim3 block{extents[0], extents[1], extents[2]};
  const bool fits = block.volume() <= shapes_.maxThreads() && !shapes_.misfits(block);
  return total + 8 * apart + (fits ? 0 : kImplausible);
}

double ValueSearch::sizeCost() const {
  double total = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (varies(launch_.grid[axis]) && shapes_.readsBlockIndex(axis)) {
      const int64_t blocks = results_[launch_.grid[axis]];
      total += blocks < 2 ? 2 : distance(blocks, std::min<int64_t>(blocks, 4)) / 2;
    }
  }
  for (const Cap &cap : caps_) {
    if (goal_.sizes == Goal::Sizes::BeyondGrid) {
      total += results_[cap.work] / 3 < results_[cap.limit] ? 2 * kOdd : 0;
    }
  }
  if (varies(launch_.dynamicBytes)) {
    total += outside(results_[launch_.dynamicBytes], 1, kDefaultBytesLimit, kImplausible);
  }
  return total;
}

double ValueSearch::valueCost(size_t unknown) const {
  const int64_t value = values_[unknown];
  double total = distance(value, targets_[unknown]) / kDoublingsPerUnit;
  total += value == 0 && launch_.unknowns[unknown].max == INT32_MAX ? 2 * kOdd : 0;
  if (value > 4 && value != targets_[unknown]) {
    const bool round = value % kWarpSize == 0 || std::has_single_bit(static_cast<uint64_t>(value));
    total += round == (goal_.sizes == Goal::Sizes::Ragged) ? 0.5 : 0;
  }
  // Among very many unknowns, equal values cannot be avoided.
  constexpr size_t kFewUnknowns = 64;
  const bool repeats = values_.size() <= kFewUnknowns && std::ranges::count(values_, value) > 1;
  return total + (repeats ? 0.05 : 0);
}

} // namespace smemlint::search
