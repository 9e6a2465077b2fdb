#include "smemlint/search/scenarios.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <bit>

namespace smemlint::search {

using namespace symbolic;
namespace {

std::string describe(const SourceLocation &location) {
  return location.file + ":" + std::to_string(location.line);
}

std::string describe(Dim3 shape) {
  return "(" + std::to_string(shape.x) + "," + std::to_string(shape.y) + "," +
         std::to_string(shape.z) + ")";
}

std::string describe(const Launch &launch, ExprId id) {
  return id == kNoExpr ? "?" : spell(launch, id);
}

std::string describe(const Launch &launch, const std::array<ExprId, 3> &shape) {
  return "(" + describe(launch, shape[0]) + ", " + describe(launch, shape[1]) + ", " +
         describe(launch, shape[2]) + ")";
}

/// Appends the path from a type to its scalar at `offset`, and returns that scalar's type.
const program::Type *descend(const program::Program &program, uint32_t index, uint64_t offset,
                             std::string &path) {
  if (index == program::kNone) {
    path += offset == 0 ? "" : "+" + std::to_string(offset);
    return nullptr;
  }
  const program::Type &type = program.types[index];
  if (type.kind == program::Type::Kind::Array && type.element != program::kNone) {
    const uint64_t stride = std::max<uint64_t>(program.types[type.element].bytes, 1);
    path += "[" + std::to_string(offset / stride) + "]";
    return descend(program, type.element, offset % stride, path);
  }
  for (auto member = type.members.rbegin(); member != type.members.rend(); ++member) {
    if (member->offset <= offset) {
      path += member->name.empty() ? "" : "." + member->name;
      return descend(program, member->type, offset - member->offset, path);
    }
  }
  return &type;
}

std::string describe(const program::Program &program, const Launch &launch,
                     const Argument &argument) {
  const program::Object &parameter = program.objects[argument.parameter];
  std::string text = parameter.name;
  const program::Type *type = descend(program, parameter.type, argument.offset, text);
  const Expr &value = launch.expressions[argument.value];
  if (value.kind == Expr::Kind::Constant && argument.pointer) {
    return text + (value.value == 0 ? " = null" : " = non-null");
  }
  if (type != nullptr && type->kind == program::Type::Kind::Float) {
    const double number = argument.bytes == sizeof(float)
                              ? std::bit_cast<float>(static_cast<uint32_t>(value.value))
                              : std::bit_cast<double>(value.value);
    return text + " = " + std::to_string(number);
  }
  return text + " = " + spell(launch, argument.value);
}

std::string describe(const program::Program &program, const Launch &launch) {
  std::string text = "  launch at " + describe(launch.location);
  text += launch.reached ? "\n" : " (not seen to be reached)\n";
  for (const SourceLocation &caller : launch.callers) {
    text += "    called from " + describe(caller) + "\n";
  }
  text += "    grid " + describe(launch, launch.grid) + "\n";
  text += "    block " + describe(launch, launch.block) + "\n";
  if (launch.cluster[0] != kNoExpr) {
    text += "    cluster " + describe(launch, launch.cluster) + "\n";
  }
  text += "    dynamic bytes " + describe(launch, launch.dynamicBytes) + "\n";
  if (launch.optInBytes != kNoExpr) {
    text += "    opt-in bytes " + describe(launch, launch.optInBytes) + "\n";
  }
  for (const Argument &argument : launch.arguments) {
    if (argument.parameter < program.parameterCount) {
      text += "    argument " + describe(program, launch, argument) + "\n";
    }
  }
  for (const ExprId guard : launch.guards) {
    text += "    if " + spell(launch, guard) + "\n";
  }
  return text;
}

std::string describe(const Scenario &scenario) {
  std::string text = "  scenario: block " + describe(scenario.block);
  text += scenario.blockInferred ? " inferred" : "";
  text += " at " + describe(scenario.blockIndex) + " of grid " + describe(scenario.grid);
  text += scenario.cluster == Dim3{} ? "" : ", cluster " + describe(scenario.cluster);
  text += ", " + (scenario.dynamicBytes ? std::to_string(*scenario.dynamicBytes) : "unknown");
  text += " dynamic bytes";
  text += scenario.assumption.empty() ? "" : ", assuming " + scenario.assumption;
  return text + "\n";
}

} // namespace

std::string describeLaunches(const program::Program &program, const std::vector<Launch> &launches,
                             const std::vector<Scenario> &scenarios) {
  std::string text = describe(program.location) + ": kernel " + program.name + "\n";
  text += launches.empty() ? "  no launch found\n" : "";
  for (const Launch &launch : launches) {
    text += describe(program, launch);
  }
  for (const Scenario &scenario : scenarios) {
    text += describe(scenario);
  }
  return text;
}

} // namespace smemlint::search
