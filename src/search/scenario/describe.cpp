#include "smemlint/program/scalars.h"
#include "smemlint/search/scenarios.h"
#include "smemlint/support/block_text.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <bit>
#include <utility>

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

/// For an Argument or a Variable.
std::string describe(const program::Program &program, const Launch &launch, uint32_t object,
                     const auto &scalar) {
  const auto [text, type] = program::scalarAt(program, object, scalar.offset);
  const Expr &value = launch.expressions[scalar.value];
  if (value.kind == Expr::Kind::Constant && scalar.pointer) {
    return text + (value.value == 0 ? " = null" : " = non-null");
  }
  if (type != nullptr && type->kind == program::Type::Kind::Float) {
    const double number = scalar.bytes == sizeof(float)
                              ? std::bit_cast<float>(static_cast<uint32_t>(value.value))
                              : std::bit_cast<double>(value.value);
    return text + " = " + std::to_string(number);
  }
  return text + " = " + spell(launch, scalar.value);
}

std::string describeValues(const program::Program &program, const Launch &launch) {
  std::string text;
  for (const Argument &argument : launch.arguments) {
    if (argument.parameter < program.parameterCount) {
      text += "    argument " + describe(program, launch, argument.parameter, argument) + "\n";
    }
  }
  for (const Variable &variable : launch.variables) {
    const auto object =
        std::ranges::find(program.objects, variable.symbol, &program::Object::symbol);
    if (object != program.objects.end()) {
      text += "    variable " +
              describe(program, launch, object - program.objects.begin(), variable) + "\n";
    }
  }
  for (const TensorMap &map : launch.tensorMaps) {
    if (map.parameter < program.parameterCount) {
      text += "    tensor map at byte " + std::to_string(map.offset) + " of " +
              program.objects[map.parameter].name + ", with a box of " +
              spell(launch, map.boxBytes) + " bytes\n";
    }
  }
  return text;
}

std::string describeConditions(const Launch &launch) {
  std::string text;
  for (const ExprId guard : launch.guards) {
    const auto place = launch.guardPlaces.find(guard);
    text += "    if " + spell(launch, guard);
    text += place != launch.guardPlaces.end()
                ? ", by line " + std::to_string(place->second.line) + "\n"
                : "\n";
  }
  for (const Unknown &unknown : launch.unknowns) {
    if (unknown.origin == Unknown::Origin::Opaque) {
      text += "    where " + unknown.name + " is opaque\n";
    } else if (unknown.origin == Unknown::Origin::Device) {
      text += "    where the device chooses " + unknown.name + " from " +
              std::to_string(unknown.min) + " to " + std::to_string(unknown.max) + "\n";
    }
  }
  for (const Limit &limit : launch.limits) {
    text += "    limit: " + limit.message + "\n";
  }
  return text;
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
  return text + describeValues(program, launch) + describeConditions(launch);
}

std::string describe(const Scenario &scenario) {
  std::string text = "  scenario: block " + describe(scenario.block);
  text += scenario.blockInferred ? " inferred" : "";
  text += " at " + describe(scenario.blockIndex) + " of grid " + describe(scenario.grid);
  text += scenario.cluster == Dim3{} ? "" : ", cluster " + describe(scenario.cluster);
  text += ", " + (scenario.dynamicBytes ? std::to_string(*scenario.dynamicBytes) : "unknown");
  text += " dynamic bytes";
  const char *separator = ", assuming ";
  if (scenario.blockInferred) {
    text += std::exchange(separator, ", ") + describeBlock(scenario.block);
  }
  for (const uint32_t unknown : scenario.keyUnknowns) {
    text += std::exchange(separator, ", ") + scenario.launch->unknowns[unknown].name + " = " +
            std::to_string(scenario.values[unknown]);
  }
  if (!scenario.launch->reached && scenario.keyUnknowns.empty() && !scenario.blockInferred) {
    text += ", assuming that this launch is reached";
  }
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
