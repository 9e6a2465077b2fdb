#include "host/interpreter/device_facts.h"
#include "smemlint/program/targets.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <map>

namespace smemlint::host {
namespace {

constexpr int64_t kKiB = 1024;

} // namespace

std::optional<int64_t> deviceProperty(std::string_view path, unsigned architecture) {
  const std::optional<uint64_t> limit = program::mostSharedBytes(architecture);
  if (limit && path == ".sharedMemPerBlockOptin") {
    return *limit;
  }
  if (limit && architecture >= 70 && path == ".sharedMemPerMultiprocessor") {
    return *limit + (architecture >= 80 ? kKiB : 0);
  }
  return llvm::StringSwitch<std::optional<int64_t>>(path)
      .Case(".major", architecture / 10)
      .Case(".minor", architecture % 10)
      .Case(".warpSize", kWarpSize)
      .Cases({".maxThreadsPerBlock", ".maxThreadsDim[0]", ".maxThreadsDim[1]"}, 1024)
      .Case(".maxThreadsDim[2]", 64)
      .Case(".maxGridSize[0]", INT32_MAX)
      .Cases({".maxGridSize[1]", ".maxGridSize[2]"}, UINT16_MAX)
      .Case(".sharedMemPerBlock", 48 * kKiB)
      .Case(".regsPerBlock", 64 * kKiB)
      .Default(std::nullopt);
}

std::string_view propertyOfAttribute(int64_t attribute) {
  static const std::map<int64_t, std::string_view> kProperties{{1, ".maxThreadsPerBlock"},
                                                               {2, ".maxThreadsDim[0]"},
                                                               {3, ".maxThreadsDim[1]"},
                                                               {4, ".maxThreadsDim[2]"},
                                                               {5, ".maxGridSize[0]"},
                                                               {6, ".maxGridSize[1]"},
                                                               {7, ".maxGridSize[2]"},
                                                               {8, ".sharedMemPerBlock"},
                                                               {10, ".warpSize"},
                                                               {12, ".regsPerBlock"},
                                                               {75, ".major"},
                                                               {76, ".minor"},
                                                               {81, ".sharedMemPerMultiprocessor"},
                                                               {97, ".sharedMemPerBlockOptin"}};
  const auto found = kProperties.find(attribute);
  return found == kProperties.end() ? "" : found->second;
}

TermId unknownByName(Numbers &numbers, Terms &terms, std::string_view name, const Type &type,
                     Source source) {
  if (!type.isInteger() || type.kind == Type::Kind::Bool) {
    return numbers.fresh(type, source);
  }
  llvm::SmallString<32> letters;
  for (const char letter : name.substr(name.rfind('.') + 1)) {
    if (letter != '_') {
      letters.push_back(llvm::toLower(letter));
    }
  }
  if (letters == "warpsize" || letters == "getwarpsize") {
    return terms.constant(kWarpSize);
  }
  source.capability =
      letters == "cc" || letters.ends_with("computecapability") || letters.ends_with("smversion");
  return numbers.fresh(type, source);
}

int64_t capabilityInUnitOf(int64_t bound, unsigned architecture) {
  constexpr int64_t kBeyondMajor = 20;
  constexpr int64_t kBeyondMinor = 200;
  return bound < kBeyondMajor   ? architecture / 10
         : bound < kBeyondMinor ? architecture
                                : architecture * 10;
}

} // namespace smemlint::host
