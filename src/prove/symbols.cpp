#include "prove/symbols.h"

#include "smemlint/program/scalars.h"
#include "smemlint/program/targets.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::prove {

using namespace symbolic;

namespace {

constexpr unsigned kSharedSpacingBits = 21;

/// The ranges of the unknowns, narrowed by the guards that bound one alone.
std::vector<Range> narrowedRanges(const Launch &launch) {
  Pool scratch;
  std::vector<ExprId> unknowns;
  unknowns.reserve(launch.unknowns.size());
  for (const Unknown &unknown : launch.unknowns) {
    unknowns.push_back(scratch.unknown({unknown.min, unknown.max}));
  }
  const std::vector<ExprId> values = importLaunch(scratch, launch, unknowns);
  ExprId all = Pool::kTrue;
  for (const ExprId guard : launch.guards) {
    all = scratch.both(all, values[guard]);
  }
  for (const ExprId extent : launch.block) {
    all = scratch.both(
        all, scratch.between(Pool::kTrue, values[extent], scratch.constant(kMostThreads)));
  }
  std::vector<Range> ranges;
  ranges.reserve(unknowns.size());
  for (const ExprId unknown : unknowns) {
    ranges.push_back(scratch.rangeWhere(all, unknown));
  }
  return ranges;
}

} // namespace

Symbols::Symbols(Pool &pool, const Program &program, const Scenario &scenario)
    : pool_(pool), program_(program), launch_(*scenario.launch) {
  for (const Range range : narrowedRanges(launch_)) {
    unknowns.push_back(pool.unknown(range, kOnInputs));
  }
  expressions_ = importLaunch(pool, launch_, unknowns);
  for (const ExprId guard : launch_.guards) {
    given.push_back(pool.truth(expressions_[guard]));
  }
  dynamicBytes = expressions_[launch_.dynamicBytes];
  given.push_back(pool.atMost(Pool::kFalse, dynamicBytes));
  importShape(scenario);

  int64_t statics = 1;
  for (const Object &object : program.objects) {
    const bool isStatic = object.space == Space::Shared && !object.dynamic;
    sharedBases_.push_back((isStatic ? ++statics : 1) << kSharedSpacingBits);
  }
}

void Symbols::importShape(const Scenario &scenario) {
  const int64_t most =
      program_.maxThreads == 0 ? kMostThreads : std::min(program_.maxThreads, kMostThreads);
  const std::array guessed{scenario.block.x, scenario.block.y, scenario.block.z};
  // An extent that is not constant gets an unknown of its own, which has CUDA's limits for a range.
  const auto extent = [&](ExprId value, int64_t limit) {
    const Range range = pool_.range(value);
    if (range.within(1, limit) &&
        (pool_.constantOf(value) || pool_[value].kind == Expr::Kind::Unknown)) {
      return value;
    }
    const ExprId own = pool_.unknown(
        {std::clamp<int64_t>(range.low, 1, limit), std::clamp<int64_t>(range.high, 1, limit)},
        kOnInputs);
    given.push_back(pool_.equal(own, value));
    return own;
  };
  for (size_t axis = 0; axis < block.size(); ++axis) {
    block[axis] =
        scenario.blockInferred
            ? pool_.constant(guessed[axis])
            : extent(expressions_[launch_.block[axis]],
                     pool_.constantOf(expressions_[launch_.block[axis]]) ? kMostThreads : most);
    grid[axis] = extent(expressions_[launch_.grid[axis]], INT32_MAX);
  }
  for (size_t axis = 0; axis < block.size(); ++axis) {
    blockIndex[axis] = pool_.unknown({0, pool_.range(grid[axis]).high - 1}, kOnInputs);
    thread[axis] = pool_.unknown({0, pool_.range(block[axis]).high - 1}, kOnThread);
    given.push_back(pool_.below(blockIndex[axis], grid[axis]));
    given.push_back(pool_.below(thread[axis], block[axis]));
  }
  const ExprId threads = pool_.multiply(block[0], pool_.multiply(block[1], block[2]));
  given.push_back(
      pool_.atMost(threads, pool_.constant(pool_.constantOf(threads) ? kMostThreads : most)));
  rank_ = pool_.add(
      thread[0],
      pool_.multiply(block[0], pool_.add(thread[1], pool_.multiply(block[1], thread[2]))));
}

ExprId Symbols::addressOf(uint32_t object) {
  return pool_.constant(program_.objects[object].space == Space::Shared
                            ? sharedBases_[object]
                            : static_cast<int64_t>(execute::baseOfObject(object)));
}

std::optional<std::pair<uint32_t, ExprId>> Symbols::objectAt(ExprId address) {
  const auto first = static_cast<int64_t>(execute::baseOfObject(0));
  const auto spacing = static_cast<int64_t>(execute::baseOfObject(1)) - first;
  const int64_t constant = pool_.linear(address).constant;
  if (constant < first - spacing / 2) {
    return std::nullopt;
  }
  const auto object = static_cast<uint64_t>((constant - first + spacing / 2) / spacing);
  if (object >= program_.objects.size()) {
    return std::nullopt;
  }
  return std::pair(object, pool_.subtract(address, addressOf(object)));
}

bool Symbols::lists(ParameterSlot slot, unsigned bytes) const {
  return std::ranges::any_of(launch_.arguments, [&](const Argument &argument) {
    return argument.parameter == slot.first && argument.offset < slot.second + bytes &&
           slot.second < argument.offset + argument.bytes;
  });
}

ExprId Symbols::pointer(ParameterSlot slot, ExprId isSet) {
  const auto [entry, isNew] = placements.try_emplace(slot);
  if (isNew) {
    entry->second = pool_.unknown({2 * kBeyondShared, int64_t{1} << 61}, Pool::kWraps);
  }
  return pool_.select(isSet, entry->second, Pool::kFalse);
}

ExprId Symbols::parameter(ParameterSlot slot, unsigned bytes, uint16_t flags) {
  const unsigned width = bytes * 8;
  const auto within = std::ranges::find_if(launch_.arguments, [&](const Argument &argument) {
    return argument.parameter == slot.first && argument.value != kNoExpr &&
           argument.offset >= slot.second &&
           argument.offset + argument.bytes <= slot.second + bytes;
  });
  if (within != launch_.arguments.end() && within->bytes == bytes) {
    const ExprId value = expressions_[within->value];
    return within->pointer ? pointer(slot, value)
                           : applyMachine(pool_, Op::Trunc, width, 64, value);
  }
  const Type *type = scalarAt(program_, slot.first, slot.second).type;
  if (within != launch_.arguments.end() ||
      (type != nullptr && type->bytes < bytes && type->bytes != 0 && bytes > 1)) {
    const auto half = [&](unsigned offset) {
      return applyMachine(pool_, Op::ZExt, width, width / 2,
                          parameter({slot.first, slot.second + offset}, bytes / 2, flags));
    };
    const ExprId high =
        applyMachine(pool_, Op::Shl, width, width, half(bytes / 2), pool_.constant(width / 2));
    return applyMachine(pool_, Op::Add, width, width, half(0), high);
  }
  const bool isPointer = (flags & kPointer) != 0;
  const bool isWhole = type == nullptr || type->bytes == bytes;
  if ((flags & kFloat) != 0 || !isWhole || (type != nullptr && type->kind == Type::Kind::Float)) {
    return pool_.call(keyOf({slot.first, slot.second, bytes}), {}, rangeOfWidth(width),
                      kOnComputed | Pool::kWraps);
  }
  const auto [entry, isNew] = arguments.try_emplace(slot);
  if (isNew) {
    const bool truth = isPointer || (type != nullptr && type->kind == Type::Kind::Bool);
    entry->second = pool_.unknown({0, truth ? 1 : rangeOfWidth(width).high}, kOnInputs);
  }
  return isPointer ? pointer(slot, entry->second) : entry->second;
}

std::optional<ExprId> Symbols::express(const Input &input) {
  if (input.kind == Input::Kind::HostUnknown) {
    return unknowns[input.slot.first];
  }
  const auto found =
      input.kind == Input::Kind::Argument ? arguments.find(input.slot) : arguments.end();
  return found != arguments.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<ExprId> Symbols::express(const Condition &condition) {
  using enum Condition::Kind;
  const ExprId bound = pool_.constant(condition.bound);
  if (condition.kind == BytesAtMost) {
    return pool_.atMost(dynamicBytes, bound);
  }
  const std::optional<ExprId> subject = express(condition.subject);
  const std::optional<ExprId> other = condition.other ? express(*condition.other) : Pool::kFalse;
  if (!subject || !other || condition.kind == Block) {
    return std::nullopt;
  }
  const ExprId limit = pool_.add(pool_.times(*other, condition.factor), bound);
  switch (condition.kind) {
  case AtMost:
    return pool_.atMost(*subject, limit);
  case AtLeast:
    return pool_.atMost(limit, *subject);
  case MultipleOf:
    return pool_.negate(pool_.remainder(*subject, bound));
  case PowerOfTwo:
    return isPowerOfTwo(pool_, *subject);
  default:
    return pool_.atMost(pool_.multiply(*subject, *other), bound);
  }
}

} // namespace smemlint::prove
