#include "checks/check.h"
#include "checks/related.h"
#include "checks/witness.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace smemlint::checks {
namespace {

/// A fault can only be the consequence of one that stands before it here.
constexpr std::array<std::string_view, 12> kOrderOfCauses{
    "missing-dynamic-size", "dynamic-size-too-small", "array-argument",    "out-of-bounds",
    "extern-alias",         "divergent-barrier",      "cub-storage-reuse", "missing-atomic",
    "async-copy-race",      "shared-race",            "warp-race",         "uninitialized-read"};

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

/// Leaves the first fault of each group, with the places of the others.
std::vector<Fault> mergeFaults(const Kernel &kernel, const Check &check,
                               std::vector<Fault> faults) {
  llvm::IntEqClasses groups(faults.size());
  for (unsigned later = 1; later < faults.size(); ++later) {
    for (unsigned earlier = 0; earlier < later; ++earlier) {
      if (groups.findLeader(earlier) != groups.findLeader(later) &&
          areOneFault(kernel, check, faults[earlier], faults[later])) {
        groups.join(earlier, later);
      }
    }
  }
  groups.compress();
  std::vector<Fault> merged;
  for (unsigned index = 0; index < faults.size(); ++index) {
    if (groups[index] == merged.size()) {
      merged.push_back(std::move(faults[index]));
    } else {
      absorb(merged[groups[index]].finding, faults[index].finding);
    }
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
