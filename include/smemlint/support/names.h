#pragma once

#include <string_view>

namespace smemlint {

/// `ns::tile` for `ns::tile<float, 4>`.
constexpr std::string_view withoutTemplateArguments(std::string_view name) {
  return name.substr(0, name.find('<'));
}

} // namespace smemlint
