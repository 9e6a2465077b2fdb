#include "smemlint/workflow/fixes.h"

#include "smemlint/support/names.h"
#include "smemlint/workflow/edits.h"
#include "workflow/places.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <tuple>

namespace smemlint::workflow {
namespace {

/// A rule, a file and a line.
using Fault = std::tuple<std::string, std::string, unsigned>;

std::set<Fault> faultsOf(llvm::ArrayRef<Finding> findings, const std::vector<Edit> &edits = {}) {
  std::set<Fault> faults;
  for (const Finding &finding : findings) {
    for (const SourceLocation &place : faultPlaces(finding)) {
      faults.emplace(finding.rule, place.file, lineAfter(edits, place));
    }
  }
  return faults;
}

bool shows(const Report &report, const Finding &finding) {
  const SourceLocation &place = finding.location;
  return faultsOf(report.findings).contains({finding.rule, place.file, place.line});
}

/// Whether the fault is left at any of the finding's places, not counting those that it shared with
/// other findings.
bool remains(const Finding &finding, const Report &before, const Report &after,
             const std::vector<Edit> &edits) {
  std::vector<Finding> others = before.findings;
  std::erase_if(others, [&](const Finding &other) {
    return other.rule == finding.rule && other.location == finding.location;
  });
  const std::set<Fault> shared = faultsOf(others, edits);
  const std::set<Fault> left = faultsOf(after.findings);
  return llvm::any_of(
             faultsOf(finding, edits),
             [&](const Fault &fault) { return left.contains(fault) && !shared.contains(fault); }) ||
         llvm::any_of(after.findings, [&](const Finding &other) {
           return other.rule == finding.rule && other.variable == finding.variable &&
                  other.location.file == finding.location.file &&
                  other.location.line == lineAfter(edits, finding.location);
         });
}

/// A proof is kept only if it needs no new condition.
bool isNoWorse(const KernelReport &before, const KernelReport &after) {
  return after.status <= before.status &&
         (!before.proved ||
          (after.proved && llvm::all_of(after.conditions, [&](const auto &condition) {
             return llvm::is_contained(before.conditions, condition);
           })));
}

bool kernelsAreNoWorse(const Report &before, const Report &after) {
  // Overloads share a name, and keep their order.
  std::multimap<std::pair<std::string, std::string>, const KernelReport *> now;
  for (const KernelReport &kernel : after.kernels) {
    now.emplace(std::pair(kernel.location.file, kernel.name), &kernel);
  }
  return llvm::all_of(before.kernels, [&](const KernelReport &kernel) {
    const auto [match, end] = now.equal_range({kernel.location.file, kernel.name});
    return match != end && isNoWorse(kernel, *now.extract(match).mapped());
  });
}

/// Whether the finding's kernel is now proved. A note that is left on its array would mean that the
/// proof only passes over the inputs that the fix does not suit.
bool provesKernelOf(const Finding &finding, const Report &after) {
  const auto isItsKernel = [&](const std::string &name) {
    return withoutTemplateArguments(name) == withoutTemplateArguments(finding.kernel);
  };
  return llvm::all_of(after.kernels,
                      [&](const KernelReport &kernel) {
                        return kernel.proved || !isItsKernel(kernel.name);
                      }) &&
         llvm::none_of(after.findings, [&](const Finding &left) {
           return left.rule == kUnguardedSizeRule && isItsKernel(left.kernel) &&
                  left.variable == finding.variable;
         });
}

bool noErrorComes(const Report &before, const Report &after) {
  return after.errors.size() <= before.errors.size() &&
         llvm::none_of(after.errors, [](const InputError &error) { return error.fatal; });
}

bool noFindingComes(const Report &before, const Report &after, const std::vector<Edit> &edits) {
  return llvm::includes(faultsOf(before.findings, edits), faultsOf(after.findings));
}

/// The files that hold a finding, the launch that shows it, and its fix.
std::set<std::string> filesOf(const Finding &finding, const Fix &fix) {
  std::set<std::string> files{finding.location.file};
  for (const RelatedPlace &related : finding.related) {
    files.insert(related.location.file);
  }
  for (const Edit &edit : fix.edits) {
    files.insert(edit.begin.file);
  }
  return files;
}

} // namespace

FixVerifier::FixVerifier(Reanalyse reanalyse, Buffers buffers)
    : reanalyse_(std::move(reanalyse)), buffers_(std::move(buffers)) {}

std::optional<Report> FixVerifier::attempt(const std::vector<Edit> &edits, const Fix &latest,
                                           const std::vector<Finding> &fixed) {
  const std::set<std::string> files = filesOf(fixed.back(), latest);
  // Every attempt patches the same text, whatever happens on disk meanwhile.
  for (const Edit &edit : latest.edits) {
    if (auto text = llvm::expectedToOptional(readFile(edit.begin.file, buffers_))) {
      buffers_[edit.begin.file] = std::move(*text);
    }
  }
  if (!before_.contains(files)) {
    auto report = reanalyse_(files, {});
    if (!report) {
      return std::nullopt;
    }
    before_[files] = std::move(*report);
  }
  const Report &before = before_[files];
  const auto patches = applyEdits(edits, buffers_);
  if (!patches || !shows(before, fixed.back())) {
    return std::nullopt;
  }
  auto after = reanalyse_(files, *patches);
  const auto isLeft = [&](const Finding &finding) {
    return remains(finding, before, *after, edits);
  };
  if (after && llvm::none_of(fixed, isLeft) && noFindingComes(before, *after, edits) &&
      noErrorComes(before, *after) && kernelsAreNoWorse(before, *after) &&
      (!latest.needsProof || provesKernelOf(fixed.back(), *after))) {
    return after;
  }
  return std::nullopt;
}

std::optional<Fix> FixVerifier::verify(const Finding &finding) {
  for (const Fix &fix : finding.fixes) {
    if (attempt(fix.edits, fix, {finding})) {
      return fix;
    }
  }
  return std::nullopt;
}

Repairs FixVerifier::repair(const std::vector<Finding> &findings) {
  Repairs repairs;
  std::vector<Edit> made;
  std::set<const Finding *> gone; // One barrier can end several findings.
  for (const Finding &finding : findings) {
    if (finding.rule == kUnguardedSizeRule) {
      continue;
    }
    repairs.findings.push_back(finding);
    repairs.findings.back().fixes.clear();
    for (const Fix &fix : finding.fixes) {
      if (gone.contains(&finding)) {
        break;
      }
      std::vector<Edit> edits = made;
      llvm::append_range(edits, fix.edits);
      const auto after = attempt(edits, fix, repairs.findings);
      if (!after) {
        continue;
      }
      const Report &before = before_[filesOf(finding, fix)];
      for (const Finding &other : findings) {
        if (shows(before, other) && !remains(other, before, *after, edits)) {
          gone.insert(&other);
        }
      }
      made = std::move(edits);
      repairs.findings.back().fixes = {fix};
    }
    if (!gone.contains(&finding)) {
      repairs.findings.pop_back();
    }
  }
  repairs.texts = applyEdits(made, buffers_).value_or(Buffers{});
  repairs.originals = buffers_;
  return repairs;
}

llvm::Error writeRepairs(const Repairs &repairs) {
  for (const auto &[file, text] : repairs.texts) {
    if (llvm::expectedToOptional(readFile(file)) != repairs.originals.at(file)) {
      return llvm::createStringError("'" + file + "' changed during the run; nothing was fixed");
    }
  }
  for (const auto &[file, text] : repairs.texts) {
    if (llvm::Error error = writeFile(file, text)) {
      return error;
    }
  }
  return llvm::Error::success();
}

} // namespace smemlint::workflow
