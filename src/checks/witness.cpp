#include "checks/witness.h"

#include "checks/spelling.h"
#include "smemlint/program/arithmetic.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace smemlint::checks {
namespace {

using program::Type;
using Scalar = Witness::Scalar;

/// A kernel's parameters hold at most 32,764 bytes.
constexpr uint64_t kMaxParameterBytes = 32764;

bool holdsFloats(const program::Program &program, uint32_t index) {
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

void listScalars(const program::Program &program, uint32_t index, Scalar place,
                 std::vector<Scalar> &scalars) {
  if (index == kNone) {
    return;
  }
  const Type &type = program.types[index];
  const auto listPart = [&](uint32_t part, const std::string &step, uint64_t offset) {
    listScalars(program, part,
                {place.name + step, place.parameter, static_cast<uint32_t>(place.offset + offset)},
                scalars);
  };
  if (type.kind == Type::Kind::Record) {
    for (const Type::Member &member : type.members) {
      listPart(member.type, member.name.empty() ? "" : "." + member.name, member.offset);
    }
    return;
  }
  const uint64_t elementBytes = type.element == kNone ? 0 : program.types[type.element].bytes;
  if (type.kind == Type::Kind::Array) {
    const uint64_t bytes = elementBytes == 0 ? 0 : std::min(type.bytes, kMaxParameterBytes);
    for (uint64_t offset = 0; offset < bytes; offset += elementBytes) {
      listPart(type.element, "[" + std::to_string(offset / elementBytes) + "]", offset);
    }
    return;
  }
  place.bytes = type.bytes;
  if (type.kind == Type::Kind::Float) {
    place.kind = Scalar::Kind::Float;
  } else if (type.kind == Type::Kind::Pointer) {
    place.kind = Scalar::Kind::Pointer;
    place.pointeeBytes = elementBytes;
    place.pointsToFloats = holdsFloats(program, type.element);
  }
  scalars.push_back(std::move(place));
}

std::vector<Scalar> argumentsOf(const program::Program &program,
                                const std::vector<execute::ArgumentValue> &values) {
  std::vector<Scalar> scalars;
  for (uint32_t parameter = 0; parameter < program.parameterCount; ++parameter) {
    const program::Object &object = program.objects[parameter];
    listScalars(program, object.type, {object.name, parameter}, scalars);
  }
  for (Scalar &scalar : scalars) {
    for (const execute::ArgumentValue &value : values) {
      // One load may cover several members of a struct.
      if (value.parameter == scalar.parameter && value.offset <= scalar.offset &&
          scalar.bytes != 0 && scalar.offset + scalar.bytes <= value.offset + value.bytes &&
          value.bytes <= sizeof(value.bits)) {
        scalar.bits =
            value.bits >> (8 * (scalar.offset - value.offset)) & program::maskOf(8 * scalar.bytes);
      }
    }
  }
  return scalars;
}

/// One such event makes every run of the kernel unsafe, even if its rule is turned off.
bool mayHang(const verdict::Observation &observation) {
  const auto *divergence = std::get_if<execute::Divergence>(&observation.event);
  return std::holds_alternative<execute::StuckLoop>(observation.event) ||
         (divergence != nullptr && divergence->kind != execute::Divergence::Kind::Skipped);
}

} // namespace

Witness witnessOf(const Kernel &kernel, const Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  return {.grid = scenario.grid,
          .block = scenario.block,
          .cluster = scenario.cluster,
          .blockIndex = scenario.blockIndex,
          .dynamicBytes = scenario.dynamicBytes.value_or(0),
          .optIn = scenario.optInBytes.has_value(),
          .mayNotEnd = fault.mayNotEnd || std::ranges::any_of(kernel.observations, mayHang),
          .threads = fault.threads,
          .byteOffset = fault.byteOffset,
          .arguments = argumentsOf(kernel.program, fault.observation->arguments),
          .unit = kernel.context.unit};
}

} // namespace smemlint::checks
