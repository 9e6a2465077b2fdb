#include "frontend/header_cache.h"

#include "frontend/paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

// An entry is one file, put in place by renaming: a digest of the rest; the files read, with their
// digests; the paths that were absent; and, aligned for Clang's tables, the precompiled header.

namespace smemlint::frontend {
namespace {

namespace fs = llvm::sys::fs;

constexpr uint64_t kMaxBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxEntries = 4096;
constexpr size_t kWordBytes = sizeof(uint64_t);

void writeWord(llvm::raw_ostream &out, uint64_t word) {
  llvm::support::endian::write(out, word, llvm::endianness::little);
}

std::string describeInputs(const SourceFileSystem &files) {
  std::string text;
  llvm::raw_string_ostream out(text);
  writeWord(out, files.readFiles.size());
  for (const auto &[path, digest] : files.readFiles) {
    out << path << '\0';
    writeWord(out, digest);
  }
  writeWord(out, files.absentPaths.size());
  for (const std::string &path : files.absentPaths) {
    out << path << '\0';
  }
  out.write_zeros(llvm::offsetToAlignment(text.size(), llvm::Align(kWordBytes)));
  return text;
}

bool inputsAreUnchanged(const llvm::DataExtractor &in, uint64_t &offset, SourceFileSystem &files) {
  for (uint64_t left = in.getU64(&offset); left > 0; --left) {
    const llvm::StringRef path = in.getCStrRef(&offset);
    const auto text = files.getBufferForFile(path, -1, /*RequiresNullTerminator=*/false);
    if (!text || llvm::xxh3_64bits((*text)->getBuffer()) != in.getU64(&offset)) {
      return false;
    }
  }
  for (uint64_t left = in.getU64(&offset); left > 0; --left) {
    if (const auto status = files.status(in.getCStrRef(&offset))) {
      return false;
    }
  }
  return true;
}

} // namespace

HeaderCache::HeaderCache(const std::string &cacheDirectory)
    : folder_(absolutePath("headers", cacheDirectory)) {}

bool HeaderCache::isWritable() const {
  return !fs::create_directories(folder_) && fs::can_write(folder_);
}

std::string HeaderCache::pathFor(llvm::StringRef key) const {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(key));
  // pruneCache looks at no file without this prefix.
  return folder_ + "/llvmcache-" + llvm::utohexstr(hash.high64) + llvm::utohexstr(hash.low64);
}

std::optional<CachedHeader> HeaderCache::load(llvm::StringRef key, SourceFileSystem &files) const {
  auto storage = llvm::MemoryBuffer::getFile(pathFor(key), /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
  if (!storage) {
    return std::nullopt;
  }
  const llvm::StringRef entry = (*storage)->getBuffer();
  const llvm::DataExtractor in(entry, /*IsLittleEndian=*/true, kWordBytes);
  uint64_t offset = 0;
  if (in.getU64(&offset) != llvm::xxh3_64bits(entry.substr(kWordBytes)) ||
      !inputsAreUnchanged(in, offset, files)) {
    return std::nullopt;
  }
  return CachedHeader{std::move(*storage), entry.substr(llvm::alignTo(offset, kWordBytes))};
}

void HeaderCache::store(llvm::StringRef key, llvm::StringRef bytes,
                        const SourceFileSystem &files) const {
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.MaxSizeBytes = kMaxBytes;
  policy.MaxSizeFiles = kMaxEntries;
  policy.MaxSizePercentageOfAvailableSpace = 0;
  llvm::pruneCache(folder_, policy);

  const std::string content = describeInputs(files).append(bytes);
  llvm::consumeError(llvm::writeToOutput(pathFor(key), [&](llvm::raw_ostream &out) {
    writeWord(out, llvm::xxh3_64bits(content));
    out << content;
    return llvm::Error::success();
  }));
}

bool HeaderCache::isSeen(llvm::StringRef key, uint64_t times) const {
  // The count is the size of a file.
  const std::string path = pathFor(key) + ".seen";
  uint64_t earlier = 0;
  if (!fs::file_size(path, earlier) && earlier + 1 >= times) {
    return true;
  }
  std::error_code error;
  if (llvm::raw_fd_ostream counter(path, error, fs::OF_Append); !error) {
    counter << '+';
    counter.close();
    counter.clear_error();
  }
  return false;
}

} // namespace smemlint::frontend
