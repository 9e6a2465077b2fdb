#include "smemlint/analysis/analysis.h"
#include "smemlint/checks/checks.h"

#include <algorithm>
#include <tuple>

namespace smemlint::analysis {
namespace {

template <typename T> void moveAll(std::vector<T> &from, std::vector<T> &to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

template <typename T> void unite(std::vector<T> &all, const std::vector<T> &more) {
  for (const T &item : more) {
    if (std::ranges::count(all, item) == 0) {
      all.push_back(item);
    }
  }
}

/// Each unit speaks for its own launches, so a proof needs them all. `worst` has the worse status.
void absorb(KernelReport &worst, const KernelReport &other) {
  worst.proved &= other.proved;
  worst.unproved = worst.unproved.empty() ? other.unproved : worst.unproved;
  worst.launch = std::max(worst.launch, other.launch);
  worst.usesShared = worst.usesShared == true    ? true
                     : other.usesShared == false ? worst.usesShared
                                                 : other.usesShared;
  unite(worst.conditions, other.conditions);
  unite(worst.limits, other.limits);
  unite(worst.launches, other.launches);
}

/// A kernel that several units hold keeps its worst status. A template is uninstantiated only if
/// no unit instantiates it.
void mergeKernels(std::vector<KernelReport> &kernels) {
  std::set<SourceLocation> instantiated;
  for (const KernelReport &kernel : kernels) {
    if (kernel.status != KernelStatus::Uninstantiated) {
      instantiated.insert(kernel.location);
    }
  }
  std::erase_if(kernels, [&](const KernelReport &kernel) {
    return kernel.status == KernelStatus::Uninstantiated && instantiated.contains(kernel.location);
  });
  std::ranges::sort(kernels, [](const KernelReport &a, const KernelReport &b) {
    return std::tie(a.location, a.name, b.status, a.reason) <
           std::tie(b.location, b.name, a.status, b.reason);
  });
  std::vector<KernelReport> merged;
  for (KernelReport &kernel : kernels) {
    if (!merged.empty() && merged.back().location == kernel.location &&
        merged.back().name == kernel.name) {
      absorb(merged.back(), kernel);
    } else {
      merged.push_back(std::move(kernel));
    }
  }
  kernels = std::move(merged);
}

void mergeErrors(std::vector<InputError> &errors) {
  const auto identity = [](const InputError &error) {
    return std::tie(error.location, error.message, error.fatal);
  };
  std::ranges::sort(errors, {}, identity);
  errors.erase(std::ranges::unique(errors, {}, identity).begin(), errors.end());
}

} // namespace

Report mergeReports(std::vector<Report> reports) {
  Report merged;
  for (Report &report : reports) {
    moveAll(report.findings, merged.findings);
    moveAll(report.kernels, merged.kernels);
    moveAll(report.errors, merged.errors);
    merged.files += report.files;
  }
  merged.findings = checks::mergeFindings(std::move(merged.findings));
  mergeKernels(merged.kernels);
  mergeErrors(merged.errors);
  return merged;
}

} // namespace smemlint::analysis
