#include "driver/exit_status.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::driver {

std::string shortfall(const Report &report, const Options &options) {
  const auto any = [&](KernelStatus status) {
    return llvm::any_of(report.kernels,
                        [&](const KernelReport &kernel) { return kernel.status == status; });
  };
  if (llvm::any_of(report.errors, [](const InputError &error) { return error.fatal; })) {
    return "not every file could be analysed";
  }
  if (report.kernels.empty() && !options.kernelGlobs.empty()) {
    return "no kernel matches '" + llvm::join(options.kernelGlobs, "' or '") + "'";
  }
  if (report.kernels.empty() && !report.errors.empty()) {
    return "no kernel was found, and the code does not compile";
  }
  if (!report.kernels.empty() && !any(KernelStatus::Checked) && !any(KernelStatus::Partial)) {
    return any(KernelStatus::Skipped)
               ? "no kernel was analysed"
               : "no kernel was analysed; name a template's arguments with --instantiate";
  }
  if (!options.allowSkipped && any(KernelStatus::Skipped)) {
    return "some kernels were skipped; --allow-skipped accepts that";
  }
  if (!options.allowSkipped && options.failOnPartial && any(KernelStatus::Partial)) {
    return "some kernels were only partly checked, and --fail-on-partial is set";
  }
  return {};
}

ExitStatus exitStatus(const Report &report, const Options &options) {
  if (!shortfall(report, options).empty()) {
    return ExitStatus::NotDone;
  }
  const bool fails = llvm::any_of(
      report.findings, [](const Finding &finding) { return finding.severity != Severity::Note; });
  return fails ? ExitStatus::Findings : ExitStatus::Clean;
}

} // namespace smemlint::driver
