#include "host/interpreter/kernel_linking.h"

#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::host {

using namespace symbolic;
namespace {

/// A parameter that no kernel has. Its offsets are indexes into configurationOf.
constexpr uint32_t kConfiguration = UINT32_MAX;

template <typename SomeLaunch> auto configurationOf(SomeLaunch &launch) {
  return std::array{&launch.grid[0],    &launch.grid[1],     &launch.grid[2],    &launch.block[0],
                    &launch.block[1],   &launch.block[2],    &launch.cluster[0], &launch.cluster[1],
                    &launch.cluster[2], &launch.dynamicBytes};
}

const Type *scalarAt(const Type &type, uint32_t offset) {
  if (type.kind != Type::Kind::Aggregate) {
    return &type;
  }
  const auto leaf = std::ranges::find(type.leaves, offset, &Type::Leaf::offset);
  return leaf == type.leaves.end() ? nullptr : leaf->type;
}

} // namespace

ExternalCall exportLaunch(std::string symbol, const Launch &launch) {
  ExternalCall call{std::move(symbol), launch.location};
  const auto addIfConstant = [&](uint32_t parameter, uint32_t offset, ExprId id) {
    if (id != kNoExpr && launch.expressions[id].kind == Expr::Kind::Constant) {
      call.values.push_back({parameter, offset, launch.expressions[id].value});
    }
  };
  uint32_t index = 0;
  for (const ExprId *part : configurationOf(launch)) {
    addIfConstant(kConfiguration, index++, *part);
  }
  for (const Argument &argument : launch.arguments) {
    addIfConstant(argument.parameter, argument.offset, argument.value);
  }
  return call;
}

Launch importLaunch(const ExternalCall &call, const std::vector<Parameter> &parameters) {
  Launch launch{.location = call.location};
  // Any file may have raised the limit.
  launch.optInBytes = addUnknown(launch, {"limit"});
  const auto configuration = configurationOf(launch);
  for (const auto &[parameter, offset, value] : call.values) {
    const Type *type =
        parameter < parameters.size() ? scalarAt(*parameters[parameter].type, offset) : nullptr;
    if (type != nullptr) {
      launch.arguments.push_back({parameter, offset, type->bytes, addConstant(launch, value),
                                  type->kind == Type::Kind::Pointer});
    } else if (parameter == kConfiguration && offset < configuration.size()) {
      *configuration[offset] = addConstant(launch, value);
    }
  }
  return launch;
}

} // namespace smemlint::host
