#include "host/other_devices.h"

#include "smemlint/program/targets.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

/// The first and the last stand for all that are older and newer.
constexpr std::array<unsigned, 9> kCapabilities{60, 70, 75, 80, 86, 89, 90, 100, 120};

bool isReached(const std::vector<Launch> &launches) {
  return llvm::any_of(launches, std::mem_fn(&Launch::reached));
}

/// Tests that bound the capability on both sides mean each GPU between, so the smallest counts.
/// An open end, such as a last `else`, means no GPU in particular, so the largest counts.
unsigned chooseAmong(const std::vector<unsigned> &capabilities) {
  const auto capacity = [](unsigned capability) { return program::mostSharedBytes(capability); };
  const bool bounded =
      capabilities.front() != kCapabilities.front() && capabilities.back() != kCapabilities.back();
  return bounded ? std::ranges::min(capabilities, {}, capacity)
                 : std::ranges::max(capabilities, {}, capacity);
}

} // namespace

void addLaunchesOnOtherDevices(HostFacts &facts, llvm::function_ref<HostFacts(unsigned)> factsOn) {
  std::map<unsigned, HostFacts> others;
  for (auto &[symbol, launches] : facts.launches) {
    if (isReached(launches) ||
        llvm::all_of(launches, [](const Launch &launch) { return launch.optInBytes == kNoExpr; })) {
      continue;
    }
    std::vector<unsigned> reaching;
    for (const unsigned capability : kCapabilities) {
      if (!others.contains(capability)) {
        others[capability] = factsOn(capability);
      }
      if (isReached(others[capability].launches[symbol])) {
        reaching.push_back(capability);
      }
    }
    if (!reaching.empty()) {
      const unsigned capability = chooseAmong(reaching);
      launches = others[capability].launches[symbol];
      for (Launch &launch : launches) {
        launch.architecture = "sm_" + std::to_string(capability);
      }
    }
  }
}

} // namespace smemlint::host
