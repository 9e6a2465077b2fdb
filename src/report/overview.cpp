#include "smemlint/report/overview.h"

#include "report/names.h"
#include "smemlint/report/formats.h"
#include "smemlint/support/block_text.h"
#include "smemlint/support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace smemlint::report {
namespace {

constexpr std::array<std::string_view, 5> kCoverageWords{"proved", "checked on sample inputs",
                                                         "partial", "uninstantiated", "skipped"};

bool mayUseShared(const KernelReport *kernel) {
  return kernel->usesShared.value_or(true) || kernel->status == KernelStatus::Skipped;
}

/// The places of a finding that lie in its kernel's own body are in the kernel's file.
bool namesFile(const Finding &finding, const std::string &file) {
  return finding.location.file == file ||
         llvm::any_of(finding.related,
                      [&](const RelatedPlace &place) { return place.location.file == file; });
}

void assignFaults(const Report &report, std::vector<SourceKernel> &kernels) {
  std::map<std::string_view, std::vector<SourceKernel *>> byName;
  for (SourceKernel &kernel : kernels) {
    byName[kernel.name].push_back(&kernel);
  }
  for (const Finding &finding : report.findings) {
    const std::vector<SourceKernel *> &namesakes = byName[withoutTemplateArguments(finding.kernel)];
    for (SourceKernel *kernel : namesakes) {
      if (finding.severity != Severity::Note &&
          (namesakes.size() == 1 || namesFile(finding, kernel->location.file))) {
        kernel->faults.push_back(&finding);
      }
    }
  }
}

std::string countKernels(const Report &report) {
  std::map<Coverage, size_t> counts;
  size_t total = 0;
  for (const SourceKernel &kernel : sourceKernels(report)) {
    if (kernel.usesShared) {
      ++counts[kernel.coverage];
      ++total;
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto &[coverage, count] : counts) {
    parts.push_back(std::to_string(count) + ' ' + std::string(describe(coverage)));
  }
  return counted(total, "kernel") + (total == 1 ? " that uses" : " that use") + " shared memory" +
         (parts.empty() ? "" : " (" + llvm::join(parts, ", ") + ')');
}

std::string countFindings(const Report &report) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (const auto count = std::ranges::count(report.findings, severity, &Finding::severity)) {
      parts.push_back(counted(count, nameOf(severity)));
    }
  }
  return parts.empty() ? "no findings" : llvm::join(parts, ", ");
}

/// The last of the calls that lead to the finding's own place. They come first, from the inside
/// out.
std::optional<size_t> outermostCaller(const Finding &finding) {
  std::optional<size_t> found;
  for (const auto &[index, place] : llvm::enumerate(finding.related)) {
    if (place.role == RelatedPlace::Role::Caller) {
      found = index;
    } else if (place.role != RelatedPlace::Role::Origin) {
      break;
    }
  }
  return found;
}

} // namespace

Coverage coverageOf(const KernelReport &kernel) {
  switch (kernel.status) {
  case KernelStatus::Checked:
    return kernel.proved ? Coverage::Proved : Coverage::Sampled;
  case KernelStatus::Partial:
    return Coverage::Partial;
  case KernelStatus::Uninstantiated:
    return Coverage::Uninstantiated;
  case KernelStatus::Skipped:
    break;
  }
  return Coverage::Skipped;
}

std::string_view describe(Coverage coverage) { return spell(coverage, kCoverageWords); }

std::vector<std::string> SourceKernel::conditions() const {
  std::vector<std::string> all;
  for (const KernelReport *instance : instances) {
    for (const std::string &condition : instance->conditions) {
      if (!llvm::is_contained(all, condition)) {
        all.push_back(condition);
      }
    }
  }
  return all;
}

std::vector<SourceKernel> sourceKernels(const Report &report) {
  // One macro can define several kernels at one place.
  std::map<std::pair<SourceLocation, std::string_view>, std::vector<const KernelReport *>> written;
  for (const KernelReport &kernel : report.kernels) {
    written[{kernel.location, withoutTemplateArguments(kernel.name)}].push_back(&kernel);
  }
  std::vector<SourceKernel> kernels;
  for (auto &[key, instances] : written) {
    SourceKernel kernel{std::string(key.second), key.first, std::move(instances)};
    kernel.usesShared = llvm::any_of(kernel.instances, mayUseShared);
    if (kernel.usesShared) {
      std::erase_if(kernel.instances, std::not_fn(mayUseShared));
    }
    for (const KernelReport *instance : kernel.instances) {
      kernel.coverage = std::max(kernel.coverage, coverageOf(*instance));
    }
    kernels.push_back(std::move(kernel));
  }
  assignFaults(report, kernels);
  return kernels;
}

std::string summarize(const Report &report) {
  const auto failures = std::ranges::count(report.errors, true, &InputError::fatal);
  return counted(report.files, "file") +
         (failures == 0 ? "" : " (" + std::to_string(failures) + " failed)") + ", " +
         countKernels(report) + ", " + countFindings(report);
}

std::vector<const Finding *> restingOnInferredLaunches(const Report &report) {
  std::vector<const Finding *> findings;
  for (const SourceKernel &kernel : sourceKernels(report)) {
    llvm::copy_if(kernel.faults, std::back_inserter(findings), [&](const Finding *finding) {
      return finding->severity == Severity::Warning && finding->witness &&
             llvm::any_of(kernel.instances, [&](const KernelReport *instance) {
               return instance->name == finding->kernel &&
                      instance->launch == LaunchSource::Inferred;
             });
    });
  }
  return findings;
}

std::string explainInferredLaunch(const Finding &finding) {
  return "no launch of '" + finding.kernel +
         "' is in sight, so this rests on an inferred one, with " +
         describeBlock(finding.witness->block) + "; --block or .smemlint.yaml states the real one";
}

Finding atCallingPlace(Finding finding) {
  if (const std::optional<size_t> call = outermostCaller(finding)) {
    const SourceLocation inside = std::exchange(finding.location, finding.related[*call].location);
    finding.related.erase(finding.related.begin() + *call);
    finding.related.insert(finding.related.begin(), {inside, "it happens here, inside the call",
                                                     RelatedPlace::Role::Access});
  }
  return finding;
}

} // namespace smemlint::report
