#include "smemlint/verdict/observation.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::verdict {

std::string spell(std::span<const NeededValue> values) {
  constexpr size_t kMostShown = 3;
  std::vector<std::string> items;
  for (const auto &[input, value, pointer] : values.first(std::min(values.size(), kMostShown))) {
    items.push_back(input.name + (!pointer     ? " = " + std::to_string(value)
                                  : value == 0 ? " is null"
                                               : " is not null"));
  }
  return llvm::join(items, ", ") + (values.size() > kMostShown ? ", ..." : "");
}

} // namespace smemlint::verdict
