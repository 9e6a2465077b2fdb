#include "host/summary/kernel_launches.h"

#include "host/summary/series.h"
#include "host/summary/summary.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

/// A place with more distinct launches than this is shortened.
constexpr size_t kMaxLaunchesAtOnePlace = 24;
/// And one with more sightings than this, without first comparing their launches.
constexpr size_t kMaxCompared = 512;
/// The same for the number of their guards, each of which is simplified anew for every launch.
constexpr size_t kMaxComparedGuards = 4096;

/// Whether they differ only in names and origins, which a kernel cannot see.
bool isSame(const Launch &a, const Launch &b) {
  const auto range = [](const Unknown &unknown) { return std::pair(unknown.min, unknown.max); };
  const auto argument = [](const Argument &x) {
    return std::tuple(x.parameter, x.offset, x.value);
  };
  const auto variable = [](const Variable &x) { return std::tie(x.symbol, x.offset, x.value); };
  const auto map = [](const TensorMap &x) { return std::tuple(x.parameter, x.offset, x.boxBytes); };
  const auto rest = [](const Launch &x) {
    return std::tie(x.reached, x.grid, x.block, x.cluster, x.dynamicBytes, x.optInBytes, x.guards,
                    x.expressions, x.limits);
  };
  const bool samePlace = a.location == b.location || (!a.callers.empty() && a.callers == b.callers);
  return rest(a) == rest(b) && samePlace &&
         std::ranges::equal(a.unknowns, b.unknowns, {}, range, range) &&
         std::ranges::equal(a.arguments, b.arguments, {}, argument, argument) &&
         std::ranges::equal(a.variables, b.variables, {}, variable, variable) &&
         std::ranges::equal(a.tensorMaps, b.tensorMaps, {}, map, map);
}

bool addIfNew(std::vector<Launch> &launches, Launch launch) {
  const bool known =
      llvm::any_of(launches, [&](const Launch &other) { return isSame(other, launch); });
  if (!known) {
    launches.push_back(std::move(launch));
  }
  return !known;
}

std::string describe(Gap::Kind kind) {
  switch (kind) {
  case Gap::Kind::UnknownKernel:
    return "this launches a kernel that could not be identified; name the kernel at the launch";
  case Gap::Kind::KernelHandedOver:
    return "the kernel is handed to code that is not in sight or does not compile, which may "
           "launch it";
  default:
    return "the host code that launches it could not be followed to its end";
  }
}

class KernelLaunches {
public:
  KernelLaunches(const Function &kernel, const Sightings &sightings, Terms &terms, HostCode &code)
      : kernel_(kernel), sightings_(sightings), terms_(terms), code_(code) {}

  /// Launches that are not seen to be reached count only if the kernel has no others.
  std::vector<Launch> collect(const Series &all) {
    findEarlierOptIn(all);
    const bool anyReached = llvm::any_of(all, std::mem_fn(&Sighting::reached));
    llvm::MapVector<const clang::Stmt *, Series> places;
    for (const Sighting *sighting : all) {
      if (sighting->reached == anyReached) {
        places[sighting->site].push_back(sighting);
      }
    }
    std::vector<Launch> launches;
    for (const auto &[site, series] : places) {
      for (Launch &launch : atOnePlace(withoutRepeats(series))) {
        addIfNew(launches, std::move(launch));
      }
    }
    if (llvm::any_of(launches, std::mem_fn(&Launch::reached))) {
      std::erase_if(launches, std::not_fn(std::mem_fn(&Launch::reached)));
    }
    addLimits(launches.front().limits);
    return launches;
  }

private:
  /// An entry point that opts in but does not launch is taken to run before those that do.
  void findEarlierOptIn(const Series &all) {
    llvm::SmallDenseSet<const Function *> launchers;
    for (const Sighting *sighting : all) {
      if (sighting->reached) {
        launchers.insert(sighting->entryPoint);
      }
    }
    for (const OptIn &optIn : sightings_.optIns) {
      const bool applies = optIn.kernel == nullptr
                               ? kernel_.addressTaken
                               : optIn.kernel == &kernel_ && !launchers.contains(optIn.entryPoint);
      if (applies && optIn.bytes != earlierOptIn_) {
        const bool fixed =
            earlierOptIn_ == kNothing && optIn.kernel != nullptr && terms_.constantOf(optIn.bytes);
        earlierOptIn_ = fixed ? optIn.bytes : terms_.unknown({.name = "limit"});
      }
    }
  }

  Launch launchOf(const Sighting &sighting) {
    Launch launch = summarise(sighting, earlierOptIn_, terms_, code_);
    if (sighting.unknownAttributes) {
      launch.limits.push_back(
          {"launch", launch.location,
           "the attributes of this launch, such as its cluster, are not known"});
    }
    return launch;
  }

  std::vector<Launch> atOnePlace(Series series) {
    std::vector<Launch> launches;
    const size_t guards = series.size() * series.back()->guards.size();
    if (series.size() <= kMaxLaunchesAtOnePlace ||
        (series.size() <= kMaxCompared && guards <= kMaxComparedGuards)) {
      Series distinct;
      llvm::copy_if(series, std::back_inserter(distinct), [&](const Sighting *sighting) {
        return addIfNew(launches, launchOf(*sighting));
      });
      if (distinct.size() <= kMaxLaunchesAtOnePlace) {
        return launches;
      }
      series = std::move(distinct);
      launches.clear();
    }
    for (const Sighting &sighting : shorten(series, terms_)) {
      launches.push_back(launchOf(sighting));
    }
    return launches;
  }

  void addLimits(std::vector<Limit> &limits) {
    for (const Gap &gap : sightings_.gaps) {
      if (gap.kernel == nullptr ? !kernel_.addressTaken : gap.kernel != &kernel_) {
        continue;
      }
      Limit limit{"launch", code_.locationOf(gap.place), describe(gap.kind)};
      if (!llvm::is_contained(limits, limit)) {
        limits.push_back(std::move(limit));
      }
    }
  }

  const Function &kernel_;
  const Sightings &sightings_;
  Terms &terms_;
  HostCode &code_;
  TermId earlierOptIn_ = kNothing;
};

} // namespace

llvm::MapVector<Function *, std::vector<Launch>> launchesByKernel(const Sightings &sightings,
                                                                  Terms &terms, HostCode &code) {
  llvm::MapVector<Function *, Series> byKernel;
  for (const Sighting &sighting : sightings.launches) {
    byKernel[sighting.kernel].push_back(&sighting);
  }
  llvm::MapVector<Function *, std::vector<Launch>> launches;
  for (const auto &[kernel, series] : byKernel) {
    launches[kernel] = KernelLaunches(*kernel, sightings, terms, code).collect(series);
  }
  return launches;
}

} // namespace smemlint::host
