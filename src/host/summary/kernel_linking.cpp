#include "host/summary/kernel_linking.h"

#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::host {

namespace {

constexpr size_t kMaxCallsOfOneFunction = 16;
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
  launch.optInBytes = addUnknown(launch, {.name = "limit", .origin = Origin::Opaque});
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

std::vector<ExternalCall> distinctCalls(const std::vector<ExternalCall> &calls) {
  const auto key = [](const ExternalCall::Value &given) {
    return std::tuple(given.parameter, given.offset, given.value);
  };
  std::vector<ExternalCall> distinct;
  std::map<std::string, std::vector<size_t>> bySymbol;
  for (const ExternalCall &call : calls) {
    std::vector<size_t> &known = bySymbol[call.symbol];
    if (std::ranges::any_of(known, [&](size_t index) {
          return std::ranges::equal(distinct[index].values, call.values, {}, key, key);
        })) {
      continue;
    }
    if (known.size() < kMaxCallsOfOneFunction) {
      known.push_back(distinct.size());
      distinct.push_back(call);
    } else {
      std::erase_if(distinct[known.back()].values, [&](const ExternalCall::Value &given) {
        return std::ranges::find(call.values, key(given), key) == call.values.end();
      });
    }
  }
  return distinct;
}

} // namespace smemlint::host
