#include "report/remarks.h"

#include "smemlint/report/formats.h"
#include "smemlint/report/overview.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace smemlint::report {
namespace {

constexpr unsigned kErrorsShownPerFile = 5;
constexpr size_t kFewestKernelsGrouped = 3;
constexpr size_t kKernelsShownPerGroup = 8;
constexpr size_t kLimitsShownPerKernel = 4;
const std::string kSeeJson = "; --format=json lists all";

/// What is said of a kernel, without its subject.
struct Statement {
  std::string_view singular;
  std::string_view plural;
  std::string rest;

  auto operator<=>(const Statement &) const = default;
};

std::string because(const std::string &reason) { return reason.empty() ? "" : ": " + reason; }

std::optional<Statement> statementOn(const KernelReport &kernel, bool explainUnproved) {
  switch (coverageOf(kernel)) {
  case Coverage::Proved:
    if (kernel.conditions.empty()) {
      return std::nullopt;
    }
    return Statement{"is", "are", "proved for " + llvm::join(kernel.conditions, " and ")};
  case Coverage::Sampled:
    if (explainUnproved && kernel.usesShared != false) {
      return Statement{"is", "are", "not proved" + because(kernel.unproved)};
    }
    if (kernel.limits.empty()) {
      return std::nullopt;
    }
    return Statement{"was", "were", "checked on sample inputs, with shortcuts"};
  case Coverage::Partial:
    return Statement{"was", "were", "only partly checked" + because(kernel.reason)};
  case Coverage::Uninstantiated:
    return Statement{"is", "are", "uninstantiated" + because(kernel.reason)};
  case Coverage::Skipped:
    break;
  }
  return Statement{"was", "were", "skipped" + because(kernel.reason)};
}

using Instances = std::vector<const KernelReport *>;

std::string spellKernel(const Instances &instances) {
  return "kernel '" + instances.front()->name + "'" +
         (instances.size() == 1 ? ""
                                : " (and " + counted(instances.size() - 1, "other instance") + ")");
}

/// The limits that the remark has not named already.
std::vector<RelatedPlace> notesOnLimits(const Instances &instances, const Statement &statement) {
  std::set<Limit> limits;
  for (const KernelReport *instance : instances) {
    limits.insert(instance->limits.begin(), instance->limits.end());
  }
  std::erase_if(limits, [&](const Limit &limit) {
    return llvm::StringRef(statement.rest).contains(limit.message);
  });
  std::vector<RelatedPlace> notes;
  for (const Limit &limit : limits) {
    const SourceLocation &place =
        limit.location.line != 0 ? limit.location : instances[0]->location;
    if (notes.size() == kLimitsShownPerKernel) {
      notes.push_back({place, counted(limits.size() - notes.size(), "more limit") + kSeeJson});
      break;
    }
    notes.push_back({place, limit.message});
  }
  return notes;
}

Remark remarkOnGroup(const Statement &statement, const std::map<SourceLocation, Instances> &group) {
  Remark remark{group.begin()->first, counted(group.size(), "kernel") + ' ' +
                                          std::string(statement.plural) + ' ' + statement.rest};
  Instances all;
  for (const auto &[location, instances] : group) {
    if (remark.notes.size() < kKernelsShownPerGroup) {
      remark.notes.push_back({location, spellKernel(instances)});
    } else if (remark.notes.size() == kKernelsShownPerGroup) {
      remark.notes.push_back(
          {location, counted(group.size() - kKernelsShownPerGroup, "more kernel") + kSeeJson});
    }
    llvm::append_range(all, instances);
  }
  llvm::append_range(remark.notes, notesOnLimits(all, statement));
  return remark;
}

} // namespace

std::vector<Remark> remarksOnErrors(const std::vector<InputError> &errors) {
  std::map<std::string, size_t> places;
  for (const InputError &error : errors) {
    places[error.message] += error.fatal ? 0 : 1;
  }
  std::vector<Remark> remarks;
  std::map<std::string, unsigned> perFile;
  for (const InputError &error : errors) {
    const size_t count = error.fatal ? 0 : std::exchange(places[error.message], 0);
    if (count != 0 && ++perFile[error.location.file] <= kErrorsShownPerFile) {
      remarks.push_back(
          {error.location,
           "does not compile: " + error.message +
               (count == 1 ? "" : " (and at " + counted(count - 1, "other place") + ")")});
    }
  }
  for (const auto &[file, count] : perFile) {
    if (count > kErrorsShownPerFile) {
      remarks.push_back(
          {{file}, counted(count - kErrorsShownPerFile, "more compile error") + kSeeJson});
    }
  }
  return remarks;
}

std::vector<Remark> remarksOnKernels(const std::vector<KernelReport> &kernels,
                                     bool explainUnproved) {
  std::map<Statement, std::map<SourceLocation, Instances>> groups;
  for (const KernelReport &kernel : kernels) {
    if (const std::optional<Statement> statement = statementOn(kernel, explainUnproved)) {
      groups[*statement][kernel.location].push_back(&kernel);
    }
  }
  std::multimap<SourceLocation, Remark> byPlace;
  for (const auto &[statement, group] : groups) {
    if (group.size() >= kFewestKernelsGrouped) {
      byPlace.emplace(group.begin()->first, remarkOnGroup(statement, group));
      continue;
    }
    for (const auto &[location, instances] : group) {
      byPlace.emplace(location, Remark{location,
                                       spellKernel(instances) + ' ' +
                                           std::string(statement.singular) + ' ' + statement.rest,
                                       notesOnLimits(instances, statement)});
    }
  }
  const auto remarks = llvm::make_second_range(byPlace);
  return {remarks.begin(), remarks.end()};
}

} // namespace smemlint::report
