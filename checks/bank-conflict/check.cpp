#include "checks/check.h"
#include "checks/spelling.h"

#include <algorithm>
#include <functional>
#include <set>

namespace smemlint::checks::bank_conflict {
namespace {

constexpr int64_t kBanks = 32;
constexpr int64_t kBankBytes = 4;
constexpr int64_t kBankRowBytes = kBanks * kBankBytes;

/// The banks' use by the worst group of lanes, with the offsets moved by `layout`. Lanes that touch
/// one word share a turn. Wide accesses are served a half or a quarter of a warp at a time.
BankUse worstUseOf(const execute::WarpAccess &event,
                   const std::function<int64_t(int64_t)> &layout) {
  const int64_t bytes = event.first.bytes;
  const size_t groupSize = kBankRowBytes / std::max(bytes, kBankBytes);
  BankUse worst{.turns = {0}};
  for (size_t group = 0; group < event.offsets.size(); group += groupSize) {
    BankUse use{std::vector(event.offsets.size(), -1), std::vector(kBanks, 0U)};
    std::set<int64_t> words;
    for (size_t lane = group; lane < std::min(group + groupSize, event.offsets.size()); ++lane) {
      if (event.offsets[lane].value_or(-1) < 0) {
        continue;
      }
      const int64_t begin = layout(*event.offsets[lane]);
      use.bankOfLane[lane] = begin / kBankBytes % kBanks;
      for (int64_t word = begin / kBankBytes; word * kBankBytes < begin + bytes; ++word) {
        use.turns[word % kBanks] += words.insert(word).second ? 1 : 0;
      }
    }
    if (std::ranges::max(use.turns) > std::ranges::max(worst.turns)) {
      worst = std::move(use);
    }
  }
  return worst;
}

size_t waysOf(const execute::WarpAccess &event, const std::function<int64_t(int64_t)> &layout) {
  return std::max(std::ranges::max(worstUseOf(event, layout).turns), 1U);
}

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::WarpAccess>(&observation.event);
  if (event == nullptr || event->first.dataIndexed || event->first.bytes > 16) {
    return std::nullopt;
  }
  const size_t ways = waysOf(*event, std::identity());
  if (ways == 1) {
    return std::nullopt;
  }
  const execute::Access &access = event->first;
  Fault fault = faultAt(kernel, observation, access,
                        std::to_string(ways) + "-way bank conflict when the warp of " +
                            spell(kernel, access.thread) + " " + verbOf(access) + " '" +
                            kernel.object(access.object).name + "'");
  fault.finding.severity = Severity::Note;
  fault.weight = ways;
  return fault;
}

/// The bytes in an array's innermost row; 0 if it has one dimension.
int64_t rowBytesOf(const program::Program &program, uint32_t type) {
  int64_t bytes = 0;
  for (unsigned depth = 0; type != kNone && program.types[type].kind == program::Type::Kind::Array;
       ++depth, type = program.types[type].element) {
    bytes = depth == 0 ? 0 : program.types[type].bytes;
  }
  return bytes;
}

/// The fewest bytes to add after every `row` bytes so that no access to the array conflicts.
std::optional<int64_t> paddingFor(const Kernel &kernel, uint32_t object, int64_t row) {
  std::vector<const execute::WarpAccess *> accesses;
  int64_t step = kernel.elementOf(object).bytes;
  for (const verdict::Observation &observation : kernel.observations) {
    const auto *event = std::get_if<execute::WarpAccess>(&observation.event);
    if (event != nullptr && event->first.object == object && !event->first.dataIndexed &&
        event->first.bytes <= 16) {
      accesses.push_back(event);
      step = std::max<int64_t>(step, event->first.bytes);
    }
  }
  for (int64_t padding = step; padding < kBankRowBytes; padding += step) {
    const auto padded = [&](int64_t offset) { return offset + offset / row * padding; };
    if (std::ranges::all_of(accesses, [&](auto *event) { return waysOf(*event, padded) == 1; })) {
      return padding;
    }
  }
  return std::nullopt;
}

void advise(const Kernel &kernel, Fault &fault) {
  fault.finding.picture.banks = worstUseOf(*fault.event<execute::WarpAccess>(), std::identity());
  const program::Object &array = kernel.object(fault.object);
  const int64_t element = kernel.elementOf(fault.object).bytes;
  const int64_t declaredRow = rowBytesOf(kernel.program, array.type);
  const int64_t row = declaredRow != 0 ? declaredRow : kBankRowBytes;
  const std::optional<int64_t> padding =
      row % element == 0 ? paddingFor(kernel, fault.object, row) : std::nullopt;
  if (!padding) {
    fault.help({}, "no padding removes it: let neighbouring lanes touch neighbouring words");
    return;
  }
  const std::string extra = counted(*padding / element, "element");
  fault.help(array.declaration, declaredRow != 0
                                    ? "pad each row of '" + array.name + "' by " + extra + ", to " +
                                          std::to_string((row + *padding) / element)
                                    : "leave " + extra + " of '" + array.name +
                                          "' unused after every " + std::to_string(row / element));
}

} // namespace

Check define() { return {.observe = observe, .advise = advise, .enabledByDefault = false}; }

} // namespace smemlint::checks::bank_conflict
