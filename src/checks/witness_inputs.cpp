#include "checks/witness_inputs.h"

#include "smemlint/program/arithmetic.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace smemlint::checks {
namespace {

using program::kNone;
using program::Op;
using program::Operand;
using program::Program;
using program::Type;
using Scalar = Witness::Scalar;

/// A kernel's parameters hold at most 32,764 bytes. Of a larger array only this much is listed.
constexpr uint64_t kMaxArrayBytes = 32764;
constexpr uint32_t kPointerBytes = 8;

bool holdsFloats(const Program &program, uint32_t index) {
  if (index == kNone) {
    return false;
  }
  const Type &type = program.types[index];
  if (type.kind == Type::Kind::Record) {
    return !type.members.empty() && std::ranges::all_of(type.members, [&](const auto &member) {
      return holdsFloats(program, member.type);
    });
  }
  return type.kind == Type::Kind::Array ? holdsFloats(program, type.element)
                                        : type.kind == Type::Kind::Float;
}

bool isTensorMap(const Type &type) { return type.name == "CUtensorMap_st"; }

/// Calls `visit(type, name, offset)` for each number, pointer and tensor map in a type.
template <class Visit>
void forEachLeaf(const Program &program, uint32_t index, const std::string &name, uint32_t offset,
                 const Visit &visit) {
  if (index == kNone) {
    return;
  }
  const Type &type = program.types[index];
  if (type.kind == Type::Kind::Record && !isTensorMap(type)) {
    for (const Type::Member &member : type.members) {
      forEachLeaf(program, member.type, member.name.empty() ? name : name + "." + member.name,
                  offset + member.offset, visit);
    }
  } else if (type.kind == Type::Kind::Array) {
    const uint64_t step = type.element == kNone ? 0 : program.types[type.element].bytes;
    for (uint64_t at = 0; step != 0 && at < std::min(type.bytes, kMaxArrayBytes); at += step) {
      forEachLeaf(program, type.element, name + "[" + std::to_string(at / step) + "]", offset + at,
                  visit);
    }
  } else {
    visit(type, name, offset);
  }
}

void describePointee(const Program &program, uint32_t pointee, Scalar &pointer) {
  pointer.kind = Scalar::Kind::Pointer;
  pointer.pointeeBytes = pointee == kNone ? 0 : program.types[pointee].bytes;
  pointer.pointsToFloats = holdsFloats(program, pointee);
  forEachLeaf(program, pointee, "", 0, [&](const Type &leaf, const std::string &, uint32_t offset) {
    if (leaf.kind == Type::Kind::Pointer) {
      pointer.pointeePointers.push_back(offset);
    }
  });
}

/// For each register, whether its value reaches a test for equality, as a pointer's does in
/// `if (bias)`.
std::vector<bool> findTested(const Program &program) {
  std::vector<bool> tested(program.registerCount);
  bool grew = true;
  const auto mark = [&](const Operand &operand) {
    if (operand.kind == Operand::Kind::Register && !tested[operand.index]) {
      tested[operand.index] = true;
      grew = true;
    }
  };
  while (std::exchange(grew, false)) {
    for (const program::Instruction &instruction : program.instructions) {
      const Op op = instruction.op;
      const bool passesOn = op == Op::Move || op == Op::Select || op == Op::Add || op == Op::Or;
      if (op == Op::Eq || op == Op::Ne || (passesOn && tested[instruction.results.front()])) {
        std::ranges::for_each(instruction.operands, mark);
      }
    }
    for (const program::Block &block : program.blocks) {
      for (const program::Phi &phi : block.phis) {
        if (tested[phi.result]) {
          std::ranges::for_each(phi.incoming, mark, &program::Phi::Incoming::value);
        }
      }
    }
  }
  return tested;
}

class InputLister {
public:
  InputLister(const Program &program, const verdict::Observation &observation)
      : program_(program), observation_(observation), tested_(findTested(program)) {}

  /// The scalars of a parameter or a device variable, with the values that the run gave them.
  [[nodiscard]] std::vector<Scalar> scalarsOf(uint32_t object) const {
    std::vector<Scalar> scalars = declaredScalars(object);
    for (const execute::ArgumentValue &value : observation_.arguments) {
      if (value.parameter == object) {
        assign(scalars, object, value.offset, value.bytes, value.bits);
      }
    }
    for (const execute::LoadedValue &value : observation_.data) {
      if (value.object == object && value.slot == kNone && value.offset >= 0) {
        assign(scalars, object, value.offset, value.bytes, value.bits);
      }
    }
    followPointers(scalars, object);
    for (Scalar &scalar : scalars) {
      if (scalar.kind == Scalar::Kind::Pointer) {
        scalar.data = dataBehind(object, scalar.offset);
      }
    }
    return scalars;
  }

  [[nodiscard]] std::vector<Witness::TensorMap> tensorMaps() const {
    std::vector<Witness::TensorMap> maps;
    for (uint32_t parameter = 0; parameter < program_.parameterCount; ++parameter) {
      forEachLeaf(program_, program_.objects[parameter].type, "", 0,
                  [&](const Type &leaf, const std::string &, uint32_t offset) {
                    if (isTensorMap(leaf)) {
                      maps.push_back(tensorMapAt(parameter, offset));
                    }
                  });
    }
    return maps;
  }

private:
  [[nodiscard]] std::vector<Scalar> declaredScalars(uint32_t object) const {
    std::vector<Scalar> scalars;
    forEachLeaf(program_, program_.objects[object].type, program_.objects[object].name, 0,
                [&](const Type &leaf, const std::string &name, uint32_t offset) {
                  if (isTensorMap(leaf)) {
                    return;
                  }
                  scalars.push_back({name, object, offset, static_cast<uint32_t>(leaf.bytes)});
                  if (leaf.kind == Type::Kind::Float) {
                    scalars.back().kind = Scalar::Kind::Float;
                  } else if (leaf.kind == Type::Kind::Pointer) {
                    describePointee(program_, leaf.element, scalars.back());
                  }
                });
    return scalars;
  }

  /// One load may cover several members of a struct, or one that its type does not list.
  static void assign(std::vector<Scalar> &scalars, uint32_t object, uint32_t offset, uint32_t bytes,
                     uint64_t bits) {
    if (bytes == 0 || bytes > sizeof bits) {
      return;
    }
    bool covered = false;
    for (Scalar &scalar : scalars) {
      if (offset <= scalar.offset && scalar.bytes != 0 &&
          scalar.offset + scalar.bytes <= offset + bytes) {
        scalar.bits = bits >> (8 * (scalar.offset - offset)) & program::maskOf(8 * scalar.bytes);
        covered = true;
      }
    }
    if (!covered) {
      scalars.push_back({"", object, offset, bytes, Scalar::Kind::Integer, bits});
    }
  }

  /// What the kernel loads as a pointer is one, whatever its type says. It stays null only if the
  /// kernel can tell.
  void followPointers(std::vector<Scalar> &scalars, uint32_t object) const {
    std::vector<std::pair<uint32_t, bool>> loads;
    for (const program::Instruction &load : program_.instructions) {
      if (load.op == Op::Load && load.has(program::kPointer) && load.results.size() == 1 &&
          load.operands[0].kind == Operand::Kind::Address && load.operands[0].index == object) {
        loads.emplace_back(load.operands[0].bits, tested_[load.results[0]]);
      }
    }
    for (const auto &[offset, tested] : loads) {
      const auto known = std::ranges::find(scalars, offset, &Scalar::offset);
      Scalar &pointer = known != scalars.end() ? *known : scalars.emplace_back();
      if (pointer.kind != Scalar::Kind::Pointer) {
        pointer = {pointer.name,          object,      offset, kPointerBytes,
                   Scalar::Kind::Pointer, pointer.bits};
      }
      if (pointer.bits == 0U && std::ranges::count(loads, std::pair(offset, true)) == 0) {
        pointer.bits.reset();
      }
    }
  }

  [[nodiscard]] std::vector<Witness::Datum> dataBehind(uint32_t object, uint32_t slot) const {
    std::vector<execute::LoadedValue> values;
    std::ranges::copy_if(observation_.data, std::back_inserter(values), [&](const auto &value) {
      return value.object == object && value.slot == slot && value.bytes <= sizeof value.bits;
    });
    std::ranges::stable_sort(values, {}, &execute::LoadedValue::offset);
    std::vector<Witness::Datum> data;
    for (const execute::LoadedValue &value : values) {
      Witness::Datum *last = data.empty() ? nullptr : &data.back();
      if (last != nullptr &&
          std::tie(last->bytes, last->bits) == std::tie(value.bytes, value.bits) &&
          last->offset + int64_t{last->bytes} * last->count == value.offset) {
        ++last->count;
      } else {
        data.push_back({value.offset, value.bytes, 1, value.bits});
      }
    }
    return data;
  }

  [[nodiscard]] Witness::TensorMap tensorMapAt(uint32_t parameter, uint32_t offset) const {
    const symbolic::Scenario &scenario = observation_.scenario;
    Witness::TensorMap map{parameter, offset};
    for (const symbolic::TensorMap &known : scenario.launch->tensorMaps) {
      if (known.parameter == parameter && known.offset == offset &&
          known.boxBytes != symbolic::kNoExpr) {
        map.boxBytes = symbolic::evaluateAll(*scenario.launch, scenario.values)[known.boxBytes];
      }
    }
    return map;
  }

  const Program &program_;
  const verdict::Observation &observation_;
  std::vector<bool> tested_;
};

} // namespace

void addInputs(Witness &witness, const Program &program, const verdict::Observation &observation) {
  const InputLister lister(program, observation);
  for (uint32_t index = 0; index < program.objects.size(); ++index) {
    const program::Object &object = program.objects[index];
    if (index < program.parameterCount) {
      std::ranges::move(lister.scalarsOf(index), std::back_inserter(witness.arguments));
    } else if (!object.symbol.empty() && object.contents.empty()) {
      std::vector<Scalar> scalars = lister.scalarsOf(index);
      std::erase_if(scalars, [](const Scalar &scalar) {
        return !scalar.bits && scalar.kind != Scalar::Kind::Pointer;
      });
      if (!scalars.empty()) {
        witness.variables.push_back({object.symbol, std::move(scalars)});
      }
    }
  }
  witness.tensorMaps = lister.tensorMaps();
}

} // namespace smemlint::checks
