#include "checks/check.h"
#include "smemlint/checks/checks.h"

namespace smemlint::checks {
namespace {

/// The line under a page's title.
std::string_view summaryOf(std::string_view page) {
  const size_t begin = page.find_first_not_of("\r\n", page.find('\n'));
  if (begin == std::string_view::npos) {
    return {};
  }
  return page.substr(begin, page.find_first_of("\r\n", begin) - begin);
}

} // namespace

const std::vector<Rule> &rules() {
  static const std::vector<Rule> all = [] {
    std::vector<Rule> result;
    for (const auto &[name, page, check] : registry()) {
      result.push_back({name, summaryOf(page), page, check.enabledByDefault});
    }
    return result;
  }();
  return all;
}

} // namespace smemlint::checks
