#include "checks/witness.h"

#include "checks/spelling.h"
#include "smemlint/kernel/arithmetic.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace smemlint::checks {
namespace {

using kernel::Type;
using Scalar = Witness::Scalar;

/// A kernel's parameters hold at most 32,764 bytes.
constexpr uint64_t kMaxParameterBytes = 32764;
constexpr size_t kMaxAssumedValues = 3;

bool holdsFloats(const kernel::Program &program, uint32_t index) {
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

void listScalars(const kernel::Program &program, uint32_t index, Scalar place,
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

std::vector<Scalar> argumentsOf(const kernel::Program &program,
                                const std::vector<engine::ArgumentValue> &values) {
  std::vector<Scalar> scalars;
  for (uint32_t parameter = 0; parameter < program.parameterCount; ++parameter) {
    const kernel::Object &object = program.objects[parameter];
    listScalars(program, object.type, {object.name, parameter}, scalars);
  }
  for (Scalar &scalar : scalars) {
    for (const engine::ArgumentValue &value : values) {
      // One load may cover several members of a struct.
      if (value.parameter == scalar.parameter && value.offset <= scalar.offset &&
          scalar.bytes != 0 && scalar.offset + scalar.bytes <= value.offset + value.bytes &&
          value.bytes <= sizeof(value.bits)) {
        scalar.bits =
            value.bits >> (8 * (scalar.offset - value.offset)) & kernel::maskOf(8 * scalar.bytes);
      }
    }
  }
  return scalars;
}

/// The items of "a block of 64 threads, max(a, b) = 96".
std::vector<std::string> splitAssumption(const std::string &text) {
  std::vector<std::string> items;
  for (const llvm::StringRef piece : llvm::split(text, ", ")) {
    if (!items.empty() &&
        std::ranges::count(items.back(), '(') > std::ranges::count(items.back(), ')')) {
      items.back() += ", " + piece.str();
    } else if (!piece.empty()) {
      items.push_back(piece.str());
    }
  }
  return items;
}

/// "n = 96, rows = 3": what the scenario assumes, and then the integer arguments that the engine
/// chose because the launch does not. The witness has them all.
std::string spellAssumedValues(const launch::Scenario &scenario, const Witness &witness) {
  std::vector<std::string> items = splitAssumption(scenario.assumption);
  for (const Scalar &scalar : witness.arguments) {
    const bool given = std::ranges::any_of(scenario.launch->arguments, [&](const auto &argument) {
      return argument.parameter == scalar.parameter && argument.offset == scalar.offset;
    });
    if (!given && scalar.bits && scalar.kind == Scalar::Kind::Integer && !scalar.name.empty()) {
      items.push_back(scalar.name + " = " +
                      std::to_string(kernel::signExtend(*scalar.bits, 8 * scalar.bytes)));
    }
  }
  std::set<std::string> names;
  std::vector<std::string> shown;
  for (const std::string &item : items) {
    if (!names.insert(item.substr(0, item.rfind(" = "))).second) {
      continue;
    }
    if (shown.size() == kMaxAssumedValues) {
      shown.emplace_back("...");
      break;
    }
    shown.push_back(item);
  }
  return llvm::join(shown, ", ");
}

/// One such event makes every run of the kernel unsafe, even if its rule is turned off.
bool mayHang(const engine::Observation &observation) {
  const auto *divergence = std::get_if<engine::Divergence>(&observation.event);
  return std::holds_alternative<engine::StuckLoop>(observation.event) ||
         (divergence != nullptr && divergence->kind != engine::Divergence::Kind::Skipped);
}

} // namespace

Witness witnessOf(const Kernel &kernel, const Fault &fault) {
  const launch::Scenario &scenario = fault.scenario();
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

void noteLaunch(Fault &fault) {
  const launch::Scenario &scenario = fault.scenario();
  const launch::Launch &launch = *scenario.launch;
  if (!fault.dependsOnLaunch) {
    return;
  }
  if (launch.location != fault.finding.location) {
    std::string message = "launched here";
    if (!scenario.blockInferred) {
      message += " with " + spellBlock(scenario.block);
    }
    if (!fault.observation->assumed && !scenario.assumption.empty()) {
      message += ", for example with " + scenario.assumption;
    }
    fault.note(launch.location, message, Role::Launch);
  }
  for (const SourceLocation &caller : launch.callers) {
    fault.note(caller, "the launch is reached through this call", Role::Launch);
  }
}

std::string spellAssumption(const Fault &fault, const Witness &witness) {
  if (!fault.dependsOnLaunch) {
    return {};
  }
  const launch::Scenario &scenario = fault.scenario();
  if (!fault.observation->assumed && !fault.dataIndexed) {
    const bool atLaunch = scenario.launch->location == fault.finding.location;
    return atLaunch && !scenario.assumption.empty()
               ? " (for example with " + scenario.assumption + ")"
               : "";
  }
  const std::string text = spellAssumedValues(scenario, witness);
  if (text.empty()) {
    return fault.dataIndexed ? " (the index depends on the data)" : " (for some inputs)";
  }
  return (fault.dataIndexed ? " (the index depends on the data; assuming " : " (assuming ") + text +
         ")";
}

} // namespace smemlint::checks
