#pragma once

#include "analysis/unit_result.h"

#include <cstdint>
#include <optional>

namespace smemlint::analysis {

/// A result, and the state of the files that it came from.
struct CacheEntry {
  UnitResult result;
  std::vector<uint64_t> contentHashes; ///< One for each of the result's dependencies.

  SMEMLINT_FIELDS(result, contentHashes)
};

// CBOR, which keeps bytes that are not UTF-8. Only the same build reads it back.
std::string encode(const Job &job);
std::string encode(const UnitResult &result);
std::string encode(const CacheEntry &entry);
std::optional<UnitResult> decodeResult(std::string_view bytes);
std::optional<CacheEntry> decodeCacheEntry(std::string_view bytes);

} // namespace smemlint::analysis
