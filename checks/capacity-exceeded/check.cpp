#include "checks/check.h"
#include "checks/source_text.h"
#include "checks/spelling.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace smemlint::checks::capacity_exceeded {
namespace {

constexpr uint64_t kKiB = 1024;
/// What every architecture gives a block without being asked.
constexpr uint64_t kDefaultLimit = 48 * kKiB;

/// The most that one block can have. Unset for an architecture that is not listed.
std::optional<uint64_t> limitOf(std::string_view architecture) {
  // From the technical specifications per compute capability in the CUDA programming guide.
  // The toolkit's cuda_occupancy.h has the same sizes, plus the 1 KiB that 8.0 and later reserve.
  constexpr std::array<std::pair<unsigned, uint64_t>, 15> kLimits{{{70, 96},
                                                                   {72, 96},
                                                                   {75, 64},
                                                                   {80, 163},
                                                                   {86, 99},
                                                                   {87, 163},
                                                                   {88, 99},
                                                                   {89, 99},
                                                                   {90, 227},
                                                                   {100, 227},
                                                                   {101, 227},
                                                                   {103, 227},
                                                                   {110, 227},
                                                                   {120, 99},
                                                                   {121, 99}}};
  architecture.remove_prefix(architecture.find('_') + 1);
  unsigned capability = 0;
  std::from_chars(architecture.begin(), architecture.end(), capability);
  for (const auto &[known, kibibytes] : kLimits) {
    if (known == capability) {
      return kibibytes * kKiB;
    }
  }
  return capability != 0 && capability < 70 ? std::optional(kDefaultLimit) : std::nullopt;
}

struct StaticUse {
  uint64_t bytes = 0;
  uint32_t largest = kNone;
};

/// The static arrays that the code refers to; the compiler drops the others.
StaticUse staticUse(const kernel::Program &program) {
  std::set<uint32_t> used;
  const auto add = [&](const kernel::Operand &operand) {
    if (operand.kind == kernel::Operand::Kind::Address) {
      used.insert(operand.index);
    }
  };
  for (const kernel::Instruction &instruction : program.instructions) {
    std::ranges::for_each(instruction.operands, add);
  }
  for (const kernel::Block &block : program.blocks) {
    for (const kernel::Phi &phi : block.phis) {
      std::ranges::for_each(phi.incoming, add, &kernel::Phi::Incoming::value);
    }
  }
  StaticUse use;
  for (const uint32_t index : used) {
    const kernel::Object &object = program.objects[index];
    // What has contents is reserved by the driver, and does not count.
    if (object.space == kernel::Space::Shared && !object.dynamic && object.contents.empty()) {
      use.bytes += object.bytes;
      if (use.largest == kNone || object.bytes > program.objects[use.largest].bytes) {
        use.largest = index;
      }
    }
  }
  return use;
}

/// Only architecture-specific targets, such as sm_90a, allow static arrays above the default.
uint64_t staticLimitOf(const std::string &architecture) {
  const bool specific = architecture.ends_with('a');
  return specific ? limitOf(architecture).value_or(UINT64_MAX) : kDefaultLimit;
}

Fault staticFault(const Kernel &kernel, const engine::Observation &observation, StaticUse use) {
  const std::string &architecture = kernel.context.architecture;
  Fault fault = faultAt(observation, kernel.object(use.largest).declaration,
                        "'" + kernel.program.name + "' declares " + counted(use.bytes, "byte") +
                            " of static shared memory, but " + architecture + " allows " +
                            std::to_string(staticLimitOf(architecture)));
  fault.finding.severity = Severity::Error;
  fault.object = use.largest;
  fault.dependsOnLaunch = false;
  return fault;
}

/// Why a launch fails; empty if it does not.
std::string obstacle(const std::string &architecture, const launch::Scenario &scenario,
                     uint64_t staticBytes) {
  const uint64_t limit = limitOf(architecture).value_or(UINT64_MAX);
  const uint64_t dynamic = *scenario.dynamicBytes;
  std::string most = "a block on " + architecture + " can have at most " + std::to_string(limit);
  if (dynamic > limit - staticBytes) {
    return most;
  }
  const std::optional<uint64_t> optIn = scenario.optInBytes;
  const bool aboveDefault = staticBytes + dynamic > kDefaultLimit;
  if (!optIn) {
    return aboveDefault ? "without the opt-in attribute a block can have at most " +
                              std::to_string(kDefaultLimit)
                        : "";
  }
  if (*optIn < dynamic) {
    return "cudaFuncSetAttribute allows only " + counted(*optIn, "dynamic byte");
  }
  if (aboveDefault && *optIn != UINT64_MAX && *optIn > limit - staticBytes) {
    return "the opt-in to " + counted(*optIn, "byte") + " fails, because " + most;
  }
  return {};
}

std::optional<Fault> observe(const Kernel &kernel, const engine::Observation &observation) {
  if (!std::holds_alternative<engine::Launched>(observation.event)) {
    return std::nullopt;
  }
  const StaticUse use = staticUse(kernel.program);
  if (use.bytes > staticLimitOf(kernel.context.architecture)) {
    return staticFault(kernel, observation, use);
  }
  const launch::Scenario &scenario = observation.scenario;
  if (scenario.bytesAssumed || scenario.dynamicBytes.value_or(0) == 0 ||
      scenario.launch->location.line == 0) {
    return std::nullopt;
  }
  const std::string why = obstacle(kernel.context.architecture, scenario, use.bytes);
  if (why.empty()) {
    return std::nullopt;
  }
  Fault fault =
      faultAt(observation, scenario.launch->location,
              "the launch of '" + kernel.program.name + "' asks for " + spellDynamicSize(scenario) +
                  " of dynamic shared memory" +
                  (use.bytes == 0 ? "" : " on top of " + counted(use.bytes, "static byte")) +
                  ", but " + why);
  fault.weight = *scenario.dynamicBytes;
  return fault;
}

/// A call that opts in, before a statement `kernel<<<...>>>(...);`.
std::optional<Edit> optInEdit(const Kernel &kernel, const launch::Launch &launch) {
  const SourceText &source = kernel.source(launch.location.file);
  const std::optional<size_t> token = source.tokenAt(launch.location);
  const std::vector<size_t> statements =
      token ? source.enclosingStatements(*token) : std::vector<size_t>();
  if (statements.empty() || launch.bytesSpelling.begin.line == 0 ||
      source.expressionStart(*token) != statements.front()) {
    return std::nullopt;
  }
  const size_t start = statements.front();
  const std::optional<size_t> chevrons = source.findAhead(start, "<<<");
  if (!chevrons) {
    return std::nullopt;
  }
  return source.insertBefore(start, "cudaFuncSetAttribute(" + source.between(start, *chevrons - 1) +
                                        ", cudaFuncAttributeMaxDynamicSharedMemorySize, " +
                                        launch.bytesSpelling.text + ");");
}

void advise(const Kernel &kernel, Fault &fault) {
  const launch::Scenario &scenario = fault.scenario();
  if (!fault.dependsOnLaunch) {
    fault.help({}, "shrink the arrays, or use extern __shared__ memory and opt in to its size");
    return;
  }
  const uint64_t limit = limitOf(kernel.context.architecture).value_or(UINT64_MAX);
  if (*scenario.dynamicBytes > limit - staticUse(kernel.program).bytes) {
    fault.help({}, "use smaller tiles, or fewer of them at a time");
    return;
  }
  fault.help({}, "before the launch, call cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) with the launch's size");
  if (const auto edit = optInEdit(kernel, *scenario.launch); edit && !scenario.optInBytes) {
    fault.finding.fixes.push_back({"opt in to the launch's dynamic size", {*edit}});
  }
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::capacity_exceeded
