#include "execute/values/inputs.h"

#include "smemlint/program/scalars.h"
#include "smemlint/symbolic/dependence.h"

#include <algorithm>

namespace smemlint::execute {

using program::Op;
using symbolic::Expr;
using symbolic::kNoExpr;

namespace {

std::array<uint32_t, 3> axesOf(const Dim3 &dim) { return {dim.x, dim.y, dim.z}; }

/// The bits that Taint leaves free tell which inputs a value rests on. Several may share one.
uint16_t markOf(size_t consulted) {
  constexpr unsigned kFirst = std::bit_width(unsigned{kPlacement});
  return 1U << (kFirst + consulted % (16 - kFirst));
}

} // namespace

Inputs::Inputs(const program::Program &program, const RunSetup &setup, Oracle &oracle,
               RunResult &result)
    : program_(program), setup_(setup), launch_(*setup.scenario.launch), path_(result.path),
      used_(result.arguments), oracle_(oracle) {
  importLaunch();
  importGrid();
  for (const symbolic::Argument &argument : launch_.arguments) {
    if (argument.bytes <= sizeof(uint64_t)) {
      scalar({argument.parameter, argument.offset}, argument.bytes, 0);
    }
  }
}

Value Inputs::leaf(InputLeaf input, unsigned width, uint64_t value, uint16_t taint) {
  const Value result = path_.terms.input(width, value, taint);
  input.term = result.term;
  path_.inputs.push_back(input);
  return result;
}

void Inputs::importLaunch() {
  const std::vector<bool> pinned = symbolic::sourcesOf(launch_, launch_.block, launch_.cluster);
  std::map<uint32_t, Value> unknowns;
  for (size_t id = 0; id < pinned.size(); ++id) {
    const Expr &expr = launch_.expressions[id];
    if (pinned[id] && expr.kind == Expr::Kind::Unknown) {
      const auto value = static_cast<uint64_t>(setup_.scenario.values[expr.value]);
      unknowns[expr.value] = {.bits = value, .taint = kChosen};
    }
  }
  for (const Expr &expr : launch_.expressions) {
    const auto operand = [&](size_t index) {
      return expr.operands[index] == kNoExpr ? Value{} : expressions_[expr.operands[index]];
    };
    Value value{static_cast<uint64_t>(expr.value)};
    if (expr.kind == Expr::Kind::Unknown) {
      const auto index = static_cast<uint32_t>(expr.value);
      if (!unknowns.contains(index)) {
        const symbolic::Unknown &unknown = launch_.unknowns[index];
        unknowns[index] = leaf({.slot = {index, 0}, .min = unknown.min, .max = unknown.max}, 64,
                               setup_.scenario.values[index], kAssumed);
      }
      value = unknowns[index];
    } else if (expr.kind == Expr::Kind::Apply) {
      value = path_.terms.apply({expr.op}, operand(0), operand(1), operand(2), true);
      if (program::isIntegerComparison(expr.op)) {
        value = path_.terms.apply({Op::ZExt, 64, 1}, value, {}, {}, true);
      }
    }
    expressions_.push_back(value);
  }
  for (const symbolic::ExprId guard : launch_.guards) {
    if (path_.terms.fold(expressions_[guard]).bits != 0) {
      path_.guards.push_back(expressions_[guard]);
    }
  }
  const std::optional<uint64_t> &bytes = setup_.scenario.dynamicBytes;
  if (bytes && launch_.dynamicBytes != kNoExpr &&
      path_.terms.fold(expressions_[launch_.dynamicBytes]).bits == *bytes) {
    path_.dynamicBytes = expressions_[launch_.dynamicBytes];
  }
}

void Inputs::importGrid() {
  const symbolic::Scenario &scenario = setup_.scenario;
  Terms &terms = path_.terms;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const uint32_t size = axesOf(scenario.grid)[axis];
    Value &grid = path_.grid[axis];
    grid = {.bits = size, .taint = scenario.gridAssumed ? uint16_t{kAssumed} : uint16_t{0}};
    const symbolic::ExprId id = launch_.grid[axis];
    if (id != kNoExpr && terms.fold(expressions_[id]).bits == size) {
      grid = terms.apply({Op::Trunc, 32, 64}, expressions_[id], {}, {}, true);
    }
    if (size == 1 && grid.taint == 0) {
      continue;
    }
    blockIndex_[axis] = leaf({InputLeaf::Kind::BlockIndex, 0, {axis, 0}, 0, INT32_MAX}, 32,
                             axesOf(scenario.blockIndex)[axis], kChosen);
    path_.guards.push_back(terms.apply({Op::ULt, 32}, blockIndex_[axis], grid, {}, true));
  }
}

Value Inputs::pointerTo(ParameterSlot slot, const Value &isSet) {
  const Value pointer =
      path_.terms.apply({Op::Mul}, isSet, {baseOf(slot) + setup_.misalignment}, {}, true);
  return pointer.tainted(path_.terms.fold(pointer).bits != 0 ? kPlacement : 0);
}

Value Inputs::listed(const symbolic::Argument &argument) {
  Value value = expressions_[argument.value];
  if (argument.bytes < sizeof(uint64_t)) {
    const Operation narrow{Op::Trunc, static_cast<uint8_t>(argument.bytes * 8), 64};
    value = path_.terms.apply(narrow, value, {}, {}, true);
  }
  used_.push_back(
      {argument.parameter, argument.offset, argument.bytes, path_.terms.fold(value).bits});
  if (argument.pointer) {
    return pointerTo({argument.parameter, argument.offset}, value);
  }
  path_.arguments.push_back(value);
  return value;
}

Value Inputs::unlisted(ParameterSlot slot, unsigned bytes, uint16_t flags) {
  if ((flags & program::kFloat) != 0) {
    return path_.terms.dataLeaf(mix(slot.first, slot.second), bytes * 8);
  }
  const bool pointer = (flags & program::kPointer) != 0;
  const Type *type = scalarAt(program_, slot.first, slot.second).type;
  const bool truth = pointer || (type != nullptr && type->kind == Type::Kind::Bool);
  const uint64_t max = truth ? 1 : program::maskOf(bytes * 8 - 1);
  const uint64_t number = oracle_.argument(slot, max);
  const Value value = leaf({InputLeaf::Kind::Argument, 0, slot, 0, static_cast<int64_t>(max)},
                           bytes * 8, number, kAssumed);
  used_.push_back({slot.first, slot.second, bytes, number});
  return pointer ? pointerTo(slot, value) : value;
}

Value Inputs::assemble(ParameterSlot slot, unsigned bytes, uint16_t flags) {
  const auto width = static_cast<uint8_t>(bytes * 8);
  const auto half = static_cast<uint8_t>(width / 2);
  const auto part = [&](unsigned offset) {
    const Value value = scalar({slot.first, slot.second + offset}, bytes / 2, flags);
    return path_.terms.apply({Op::ZExt, width, half}, value, {}, {}, true);
  };
  const Value high = path_.terms.apply({Op::Shl, width}, part(bytes / 2), {half}, {}, true);
  return path_.terms.apply({Op::Or, width}, part(0), high, {}, true);
}

bool Inputs::lists(ParameterSlot slot, unsigned bytes) const {
  return std::ranges::any_of(launch_.arguments, [&](const symbolic::Argument &given) {
    return given.parameter == slot.first && given.offset < slot.second + bytes &&
           slot.second < given.offset + given.bytes;
  });
}

Value Inputs::consult(const Value &value) {
  if (value.term == 0) {
    return value;
  }
  std::vector<Value> &consulted = path_.consulted;
  const auto index = static_cast<size_t>(std::ranges::find(consulted, value.term, &Value::term) -
                                         consulted.begin());
  if (index == consulted.size()) {
    consulted.push_back(value);
  }
  return value.tainted(markOf(index));
}

void Inputs::forgetIdle(uint16_t taints) {
  std::vector<Value> kept;
  for (size_t index = 0; index < path_.consulted.size(); ++index) {
    if ((taints & markOf(index)) != 0) {
      kept.push_back(path_.consulted[index]);
    }
  }
  path_.consulted = std::move(kept);
}

Value Inputs::scalar(ParameterSlot slot, unsigned bytes, uint16_t flags) {
  if (const auto found = parameters_.find({slot, bytes}); found != parameters_.end()) {
    return found->second;
  }
  const auto within = std::ranges::find_if(launch_.arguments, [&](const symbolic::Argument &given) {
    return given.parameter == slot.first && given.value != kNoExpr && given.offset >= slot.second &&
           given.offset + given.bytes <= slot.second + bytes;
  });
  return parameters_[{slot, bytes}] = within == launch_.arguments.end()
                                          ? unlisted(slot, bytes, flags)
                                      : within->bytes == bytes ? listed(*within)
                                                               : assemble(slot, bytes, flags);
}

} // namespace smemlint::execute
