#include "driver/exit_status.h"

#include "smemlint/report/formats.h"
#include "smemlint/support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::driver {

std::string shortfall(const Outcome &outcome, const Options &options) {
  const Report &report = outcome.report;
  const auto anyNew = [&](KernelStatus status) {
    return llvm::any_of(llvm::enumerate(report.kernels), [&](const auto &kernel) {
      return kernel.value().status == status && !outcome.knownKernels.contains(kernel.index());
    });
  };
  // Whether the shards analysed anything is for the merged report to say.
  const bool mayBeEmpty = options.allowEmpty || options.shard.count > 1;
  const auto any = [&](KernelStatus status) {
    return llvm::any_of(report.kernels,
                        [&](const KernelReport &kernel) { return kernel.status == status; });
  };
  if (llvm::any_of(report.errors, [](const InputError &error) { return error.fatal; })) {
    return "not every file could be analysed";
  }
  if (!mayBeEmpty && report.kernels.empty() && !options.kernelGlobs.empty()) {
    return "no kernel matches '" + llvm::join(options.kernelGlobs, "' or '") + "'";
  }
  for (const std::string &instance : options.instantiations) {
    const llvm::StringRef name = llvm::StringRef(withoutTemplateArguments(instance)).trim(" :");
    if (!mayBeEmpty && options.kernelGlobs.empty() &&
        llvm::none_of(report.kernels, [&](const KernelReport &kernel) {
          return withoutTemplateArguments(kernel.name).ends_with(name);
        })) {
      return "--instantiate '" + instance + "' names no kernel";
    }
  }
  if (report.kernels.empty() && !report.errors.empty()) {
    return "no kernel was found, and the code does not compile";
  }
  if (!mayBeEmpty && !report.kernels.empty() && !any(KernelStatus::Checked) &&
      !any(KernelStatus::Partial)) {
    return any(KernelStatus::Skipped)
               ? "no kernel was analysed"
               : "no kernel was analysed; name a template's arguments with --instantiate, or "
                 "define the macros that '#if' asks for";
  }
  if (!options.allowSkipped && anyNew(KernelStatus::Skipped)) {
    return "some kernels were skipped; --allow-skipped accepts that";
  }
  if (!options.allowSkipped && options.failOnPartial && anyNew(KernelStatus::Partial)) {
    return "some kernels were only partly checked, and --fail-on-partial is set";
  }
  const bool lacksProof = llvm::any_of(llvm::enumerate(report.kernels), [&](const auto &kernel) {
    return kernel.value().status != KernelStatus::Uninstantiated && !kernel.value().proved &&
           !outcome.knownKernels.contains(kernel.index());
  });
  if (!options.allowSkipped && options.requireProof && lacksProof) {
    return "some kernels were not proved, and --require-proof is set";
  }
  return {};
}

ExitStatus exitStatus(const Outcome &outcome, const Options &options) {
  if (!shortfall(outcome, options).empty()) {
    return ExitStatus::NotDone;
  }
  const std::optional<Severity> least = report::severityNamed(options.failOn);
  const bool fails = least && llvm::any_of(outcome.report.findings, [&](const Finding &finding) {
                       return finding.severity >= *least;
                     });
  return fails ? ExitStatus::Findings : ExitStatus::Clean;
}

} // namespace smemlint::driver
