#include "checks/check.h"
#include "checks/related.h"
#include "checks/witness.h"

#include <algorithm>
#include <array>
#include <set>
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

RuleFaults observeAll(const Kernel &kernel, const RegisteredCheck &rule) {
  RuleFaults found{&rule};
  for (const engine::Observation &observation : kernel.observations) {
    if (std::optional<Fault> fault = rule.check.observe(kernel, observation)) {
      fault->finding.rule = rule.name;
      fault->finding.kernel = kernel.program.name;
      if (fault->object != kNone) {
        fault->finding.variable = kernel.object(fault->object).name;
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

bool areOneFault(const Kernel &kernel, const Check &check, const Fault &a, const Fault &b) {
  return (a.object != kNone && a.object == b.object) ||
         sameLine(a.finding.location, b.finding.location) ||
         (check.sameFault != nullptr && check.sameFault(kernel, a, b));
}

/// The indexes of the faults, in sets that are one fault each.
std::vector<std::set<size_t>> groupFaults(const Kernel &kernel, const Check &check,
                                          const std::vector<Fault> &faults) {
  std::vector<std::set<size_t>> groups;
  for (size_t index = 0; index < faults.size(); ++index) {
    std::set<size_t> *home = nullptr;
    for (std::set<size_t> &group : groups) {
      if (std::ranges::any_of(group, [&](size_t member) {
            return areOneFault(kernel, check, faults[member], faults[index]);
          })) {
        if (home == nullptr) {
          home = &group;
        } else {
          home->merge(group);
        }
      }
    }
    (home != nullptr ? *home : groups.emplace_back()).insert(index);
    std::erase_if(groups, [](const auto &group) { return group.empty(); });
  }
  return groups;
}

/// Leaves the first fault of each group, with the places of the others.
std::vector<Fault> mergeFaults(const Kernel &kernel, const Check &check,
                               std::vector<Fault> faults) {
  std::vector<Fault> merged;
  for (const std::set<size_t> &group : groupFaults(kernel, check, faults)) {
    Fault &first = merged.emplace_back(std::move(faults[*group.begin()]));
    std::for_each(std::next(group.begin()), group.end(),
                  [&](size_t member) { absorb(first.finding, faults[member].finding); });
  }
  return merged;
}

Finding complete(const Kernel &kernel, const Check &check, Fault fault) {
  if (check.advise != nullptr) {
    check.advise(kernel, fault);
  }
  fault.finding.witness = witnessOf(kernel, fault);
  fault.finding.message += spellAssumption(fault, *fault.finding.witness);
  tidyRelated(fault.finding);
  return std::move(fault.finding);
}

} // namespace

std::vector<Finding> checkKernel(const KernelContext &context,
                                 const std::vector<engine::Observation> &observations) {
  const Kernel kernel(context, observations);
  // Disabled rules run too: turning one off must not bring out its consequences.
  std::vector<RuleFaults> all;
  for (const RegisteredCheck &rule : registry()) {
    if (rule.check.observe != nullptr) {
      all.push_back(observeAll(kernel, rule));
    }
  }
  std::ranges::stable_sort(all, {}, [](const auto &found) { return rankOf(found.rule->name); });

  std::vector<Finding> findings;
  for (auto found = all.begin(); found != all.end(); ++found) {
    const Check &check = found->rule->check;
    for (auto effects = found + 1; check.explains != nullptr && effects != all.end(); ++effects) {
      if (rankOf(effects->rule->name) < kOrderOfCauses.size()) {
        dropConsequences(kernel, *found, effects->faults);
      }
    }
    if (context.isEnabled ? context.isEnabled(found->rule->name) : check.enabledByDefault) {
      for (Fault &fault : mergeFaults(kernel, check, std::move(found->faults))) {
        findings.push_back(complete(kernel, check, std::move(fault)));
      }
    }
  }
  return findings;
}

} // namespace smemlint::checks
