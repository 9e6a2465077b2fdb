#include "host/interpreter/device_facts.h"

#include "smemlint/program/targets.h"

namespace smemlint::host {
namespace {

constexpr int64_t kKiB = 1024;
constexpr int64_t kMostMultiprocessors = 256;

} // namespace

DeviceFacts::DeviceFacts(Terms &terms, unsigned architecture) : terms_(terms) {
  const auto range = [&](int64_t attribute, std::string_view member, int64_t min, int64_t max,
                         int64_t multipleOf) {
    attributes_[attribute] = properties_[member] = chosen(min, max, multipleOf, member);
  };
  const auto fixed = [&](int64_t attribute, std::string_view member, int64_t value) {
    range(attribute, member, value, value, 1);
  };
  fixed(1, "maxThreadsPerBlock", program::kMostThreads);
  fixed(2, "maxThreadsDim[0]", program::kMostThreads);
  fixed(3, "maxThreadsDim[1]", program::kMostThreads);
  fixed(4, "maxThreadsDim[2]", 64);
  fixed(5, "maxGridSize[0]", INT32_MAX);
  fixed(6, "maxGridSize[1]", UINT16_MAX);
  fixed(7, "maxGridSize[2]", UINT16_MAX);
  fixed(8, "sharedMemPerBlock", program::kDefaultSharedBytes);
  fixed(9, "totalConstMem", 64 * kKiB);
  fixed(10, "warpSize", kWarpSize);
  fixed(12, "regsPerBlock", 64 * kKiB);
  range(16, "multiProcessorCount", 1, kMostMultiprocessors, 1);
  range(39, "maxThreadsPerMultiProcessor", 1024, 2048, 512);
  fixed(75, "major", architecture / 10);
  fixed(76, "minor", architecture % 10);
  fixed(82, "regsPerMultiprocessor", 64 * kKiB);
  range(106, "maxBlocksPerMultiProcessor", 16, 32, 8);
  const int64_t reserved = architecture >= 80 ? kKiB : 0;
  fixed(111, "reservedSharedMemPerBlock", reserved);
  if (const std::optional<uint64_t> limit = program::mostSharedBytes(architecture)) {
    fixed(97, "sharedMemPerBlockOptin", static_cast<int64_t>(*limit));
    if (architecture >= 70) {
      fixed(81, "sharedMemPerMultiprocessor", static_cast<int64_t>(*limit) + reserved);
    }
  }
}

TermId DeviceFacts::chosen(int64_t min, int64_t max, int64_t multipleOf, std::string_view name) {
  return min == max ? terms_.constant(min)
                    : terms_.unknown({.name = name,
                                      .min = min,
                                      .max = max,
                                      .multipleOf = multipleOf,
                                      .origin = Origin::Device});
}

TermId DeviceFacts::blockSize(TermId limit) {
  const int64_t most = program::kMostThreads;
  const int64_t bound = terms_.constantOf(limit).value_or(-1);
  if (bound >= 0 && bound % kWarpSize == 0) {
    return chosen(kWarpSize, bound == 0 ? most : std::min(bound, most), kWarpSize);
  }
  // The runtime tries the limit itself too.
  const TermId block = chosen(kWarpSize, most, kWarpSize);
  return terms_.select(terms_.truth(limit), terms_.apply(program::Op::SMin, block, limit), block);
}

} // namespace smemlint::host
