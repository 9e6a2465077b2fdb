#include "checks/assumptions.h"
#include "checks/check.h"
#include "checks/races.h"
#include "checks/related.h"
#include "checks/witness.h"

#include <algorithm>
#include <array>
#include <llvm/ADT/IntEqClasses.h>
#include <tuple>

namespace smemlint::checks {
namespace {

/// A fault can only be the consequence of one that stands before it here.
constexpr std::array<std::string_view, 12> kOrderOfCauses{"missing-dynamic-size",
                                                          "dynamic-size-too-small",
                                                          "array-argument",
                                                          "out-of-bounds",
                                                          "extern-alias",
                                                          "divergent-barrier",
                                                          "cub-storage-reuse",
                                                          "missing-atomic",
                                                          "async-copy-race",
                                                          "shared-race",
                                                          "warp-race",
                                                          "uninitialized-read"};

size_t rankOf(std::string_view rule) {
  return std::ranges::find(kOrderOfCauses, rule) - kOrderOfCauses.begin();
}

/// The faults of one rule, the best to show first.
struct RuleFaults {
  const RegisteredCheck *rule = nullptr;
  std::vector<Fault> faults;
};

/// Moves the faults that need an input which nothing shows to be meant to `unmeant`.
RuleFaults observeAll(const Kernel &kernel, const RegisteredCheck &rule,
                      std::vector<Fault> &unmeant) {
  RuleFaults found{&rule};
  for (const verdict::Observation &observation : kernel.observations) {
    if (std::optional<Fault> fault = rule.check.observe(kernel, observation)) {
      fault->finding.rule = rule.name;
      fault->finding.kernel = kernel.program.name;
      if (fault->object != kNone) {
        fault->finding.variable = kernel.object(fault->object).name;
      }
      if (observation.unmeant) {
        unmeant.push_back(std::move(*fault));
        continue;
      }
      noteLaunch(*fault);
      found.faults.push_back(std::move(*fault));
    }
  }
  std::ranges::stable_sort(found.faults, [](const Fault &a, const Fault &b) {
    return std::tie(b.finding.severity, a.observation->assumed, b.weight, a.instruction) <
           std::tie(a.finding.severity, b.observation->assumed, a.weight, b.instruction);
  });
  return found;
}

void dropConsequences(const Kernel &kernel, RuleFaults &causes, std::vector<Fault> &effects) {
  std::erase_if(effects, [&](const Fault &effect) {
    const auto cause = std::ranges::find_if(causes.faults, [&](const Fault &candidate) {
      return causes.rule->check.explains(kernel, candidate, effect);
    });
    if (cause == causes.faults.end()) {
      return false;
    }
    // A race that another race explains is one more place of the same fault.
    if (cause->observation->event.index() == effect.observation->event.index()) {
      absorb(cause->finding, effect.finding);
    }
    return true;
  });
}

using Group = std::vector<const Fault *>;

/// The faults on each array, as far as they are related; those that have none, by line.
std::vector<Group> groupByArray(const Kernel &kernel, const Check &check,
                                const std::vector<Fault> &faults) {
  const auto related = [&](const Fault &a, const Fault &b) {
    return a.object == b.object &&
           (a.object == kNone ? sameLine(a.finding.location, b.finding.location)
                              : check.unrelated == nullptr || !check.unrelated(kernel, a, b));
  };
  llvm::IntEqClasses classes(faults.size());
  for (unsigned a = 0; a < faults.size(); ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if (classes.findLeader(a) != classes.findLeader(b) && related(faults[a], faults[b])) {
        classes.join(a, b);
      }
    }
  }
  classes.compress();
  std::vector<Group> groups(classes.getNumClasses());
  for (unsigned index = 0; index < faults.size(); ++index) {
    groups[classes[index]].push_back(&faults[index]);
  }
  return groups;
}

/// Whether mending the faults of `group` mends all of `other` too. Asking for all keeps a chain of
/// overlapping races from swallowing a whole kernel.
bool covers(const Kernel &kernel, const Check &check, const Group &group, const Group &other) {
  return std::ranges::all_of(other, [&](const Fault *b) {
    return std::ranges::any_of(group, [&](const Fault *a) {
      return check.sameFault != nullptr && check.sameFault(kernel, *a, *b);
    });
  });
}

/// Leaves the first of the faults that are one, with the places of the others.
std::vector<Fault> mergeFaults(const Kernel &kernel, const Check &check,
                               const std::vector<Fault> &faults) {
  std::vector<Group> leaders;
  std::vector<Fault> merged;
  for (const Group &group : groupByArray(kernel, check, faults)) {
    const auto leader = std::ranges::find_if(leaders, [&](const Group &other) {
      return sameLine(other.front()->finding.location, group.front()->finding.location) ||
             covers(kernel, check, other, group) || covers(kernel, check, group, other);
    });
    const size_t index = leader - leaders.begin();
    if (index == leaders.size()) {
      leaders.push_back(group);
      merged.push_back(*group.front());
    }
    for (const Fault *fault : group) {
      absorb(merged[index].finding, fault->finding);
    }
  }
  return merged;
}

Finding complete(const Kernel &kernel, const Check &check, Fault fault) {
  if (check.advise != nullptr) {
    check.advise(kernel, fault);
  }
  fault.finding.witness = witnessOf(kernel, fault);
  fault.finding.message += spellAssumption(fault);
  if (const auto &condition = fault.observation->condition;
      condition && !fault.observation->unmeant && condition->subject.max > 1 &&
      !spellAsTest(*condition).empty()) {
    fault.help(kernel.program.location, "this does not happen for " + spell(*condition));
  }
  tidyRelated(fault.finding);
  return std::move(fault.finding);
}

bool isReportedRace(const Kernel &kernel, const std::vector<Finding> &findings,
                    const Fault &fault) {
  const auto *race = fault.event<execute::Race>();
  return race != nullptr && std::ranges::any_of(findings, [&](const Finding &finding) {
           return finding.rule == fault.finding.rule &&
                  namesAccess(kernel, finding, race->earlier) &&
                  namesAccess(kernel, finding, race->later);
         });
}

} // namespace

std::vector<Finding> checkKernel(const KernelContext &context,
                                 const std::vector<verdict::Observation> &observations) {
  const Kernel kernel(context, observations);
  // Disabled rules run too: turning one off must not bring out its consequences.
  std::vector<RuleFaults> all;
  std::vector<Fault> unmeant;
  for (const RegisteredCheck &rule : registry()) {
    if (rule.check.observe != nullptr) {
      all.push_back(observeAll(kernel, rule, unmeant));
    }
  }
  std::ranges::stable_sort(all, {}, [](const auto &found) { return rankOf(found.rule->name); });

  const auto isEnabled = [&](const RegisteredCheck &rule) {
    return context.isEnabled ? context.isEnabled(rule.name) : rule.check.enabledByDefault;
  };
  std::vector<Finding> findings;
  for (auto found = all.begin(); found != all.end(); ++found) {
    const Check &check = found->rule->check;
    for (auto effects = found + 1; check.explains != nullptr && effects != all.end(); ++effects) {
      if (rankOf(effects->rule->name) < kOrderOfCauses.size()) {
        dropConsequences(kernel, *found, effects->faults);
      }
    }
    if (isEnabled(*found->rule)) {
      for (Fault &fault : mergeFaults(kernel, check, found->faults)) {
        findings.push_back(complete(kernel, check, std::move(fault)));
      }
    }
  }
  // No condition on the inputs would mend a race that others show too.
  std::erase_if(unmeant,
                [&](const Fault &fault) { return isReportedRace(kernel, findings, fault); });
  for (const RegisteredCheck &rule : registry()) {
    if (rule.check.restate != nullptr && !unmeant.empty() && isEnabled(rule)) {
      Fault fault = rule.check.restate(kernel, unmeant);
      fault.finding.rule = rule.name;
      findings.push_back(complete(kernel, rule.check, std::move(fault)));
    }
  }
  return findings;
}

} // namespace smemlint::checks
