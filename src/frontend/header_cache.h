#pragma once

#include "frontend/file_system.h"

#include <optional>
#include <string>

namespace smemlint::frontend {

/// A precompiled header, with all that it was made from.
struct CachedHeader {
  std::unique_ptr<llvm::MemoryBuffer> storage;
  llvm::StringRef bytes; ///< In `storage`. Empty if the headers turned out to have errors.
};

/// A folder of precompiled headers, of bounded size. Any failure only makes it miss.
class HeaderCache {
public:
  explicit HeaderCache(const std::string &cacheDirectory);

  /// The entry for `key`, if it is whole and every file that it depends on is as it was.
  [[nodiscard]] std::optional<CachedHeader> load(llvm::StringRef key,
                                                 SourceFileSystem &files) const;

  /// Stores `bytes`, which were made from what `files` has read.
  void store(llvm::StringRef key, llvm::StringRef bytes, const SourceFileSystem &files) const;

  /// Counts one more sighting of `key`, and tells whether there have been `times` of them.
  [[nodiscard]] bool isSeen(llvm::StringRef key, uint64_t times) const;

  [[nodiscard]] bool isWritable() const;

private:
  [[nodiscard]] std::string pathFor(llvm::StringRef key) const;

  std::string folder_;
};

} // namespace smemlint::frontend
