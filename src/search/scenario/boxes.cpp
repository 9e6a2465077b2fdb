#include "search/scenario/boxes.h"

#include "smemlint/program/tensor_maps.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>

namespace smemlint::search {

namespace {

bool names(const std::string &path, const program::TensorMapSlot &slot) {
  return slot.path == path || slot.path.starts_with(path + ".") ||
         slot.path.starts_with(path + "[");
}

} // namespace

void addStatedBoxes(const program::Program &program, const Overrides &overrides, Launch &launch) {
  if (overrides.boxBytes.empty()) {
    return;
  }
  for (const program::TensorMapSlot &slot : program::findTensorMaps(program)) {
    const auto stated = std::find_if(overrides.boxBytes.rbegin(), overrides.boxBytes.rend(),
                                     [&](const auto &entry) { return names(entry.first, slot); });
    if (stated == overrides.boxBytes.rend()) {
      continue;
    }
    const auto isThisMap = [&](const TensorMap &map) {
      return map.parameter == slot.object && map.offset == slot.offset;
    };
    std::erase_if(launch.tensorMaps, [&](const TensorMap &map) {
      return isThisMap(map) &&
             (map.boxBytes == kNoExpr || !isConstant(launch, std::array{map.boxBytes}));
    });
    if (std::ranges::none_of(launch.tensorMaps, isThisMap)) {
      launch.tensorMaps.push_back(
          {slot.object, slot.offset, addConstant(launch, static_cast<int64_t>(stated->second))});
    }
  }
}

} // namespace smemlint::search
