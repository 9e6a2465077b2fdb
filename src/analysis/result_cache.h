#pragma once

#include "analysis/unit_result.h"

#include <cstdint>
#include <ctime>
#include <optional>
#include <unordered_map>

namespace smemlint::analysis {

/// Results of earlier runs, one file each. Any failure to read or write one is a miss.
/// It remembers what it has seen of source files, so make one for each run.
class ResultCache {
public:
  static constexpr uint64_t kMaxBytes = uint64_t{256} << 20U;

  /// With an empty directory it finds and keeps nothing.
  explicit ResultCache(const std::string &directory, uint64_t maxBytes = kMaxBytes);

  std::optional<UnitResult> find(const Job &job);
  void store(const Job &job, const UnitResult &result);

  /// Removes the entries that were used longest ago, if this run has added any.
  void prune() const;

private:
  [[nodiscard]] std::string pathFor(const Job &job) const;
  [[nodiscard]] bool changedSinceStart(const std::string &file) const;
  uint64_t contentHash(const std::string &file);
  bool exists(const std::string &file);

  std::string directory_;
  uint64_t maxBytes_;
  std::string context_;
  timespec start_{};
  bool stored_ = false;
  std::unordered_map<std::string, uint64_t> contentHashes_;
  std::unordered_map<std::string, bool> existence_;
};

} // namespace smemlint::analysis
