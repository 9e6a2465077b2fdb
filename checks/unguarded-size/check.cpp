#include "checks/check.h"
#include "checks/assumptions.h"
#include "checks/pictures/pictures.h"
#include "checks/repairs/statements.h"

#include <algorithm>
#include <set>

namespace smemlint::checks::unguarded_size {
namespace {

/// An overrun says most about a size, and of two bounds on one input the tighter holds.
bool isPlainer(const Fault &a, const Fault &b) {
  const auto rank = [](const Fault &fault) {
    const symbolic::Condition &condition = *fault.observation->condition;
    const bool upper = condition.kind == symbolic::Condition::Kind::AtMost;
    return std::tuple(condition.subject.kind == symbolic::Input::Kind::DataScale,
                      fault.event<execute::OutOfBounds>() == nullptr, !upper,
                      upper ? condition.bound : -condition.bound);
  };
  return rank(a) < rank(b);
}

Fault restate(const Kernel &kernel, const std::vector<Fault> &faults) {
  Fault fault = *std::ranges::min_element(faults, isPlainer);
  drawLayout(kernel, fault);
  drawTimeline(kernel, fault);
  Finding &finding = fault.finding;
  const symbolic::Condition &condition = *fault.observation->condition;
  const SourceLocation &launch = fault.scenario().launch->location;
  if (launch.line != 0 && launch != finding.location) {
    finding.related.insert(finding.related.begin(),
                           {finding.location, "it happens here", Role::Access});
    finding.location = launch;
  }
  std::set<std::pair<symbolic::Condition::Kind, std::string>> named{
      {condition.kind, condition.subject.name}};
  for (const Fault &other : faults) {
    const symbolic::Condition &further = *other.observation->condition;
    if (named.emplace(further.kind, further.subject.name).second) {
      finding.related.push_back({other.finding.location,
                                 "it also needs " + spell(further) + ": " + other.finding.message,
                                 Role::Access});
    }
  }
  finding.severity = Severity::Note;
  finding.message = "'" + kernel.program.name + "' needs " + spell(condition) +
                    ", which nothing ensures: " + finding.message;
  fault.dependsOnLaunch = true;
  noteLaunch(fault);
  const std::string test = spellAsTest(condition);
  fault.help({}, test.empty() ? "bound the values in the kernel"
                              : "check that " + test + " before the launch, or assert it");
  const std::string guard = "assert(" + test + ")";
  if (const std::optional<Edit> edit = insertBeforeStatement(kernel, launch, guard + ";");
      edit && !test.empty()) {
    finding.fixes = {{"add " + guard, {*edit}}};
  }
  return fault;
}

} // namespace

Check define() { return {.restate = restate}; }

} // namespace smemlint::checks::unguarded_size
