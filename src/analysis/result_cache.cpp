#include "analysis/result_cache.h"

#include "analysis/codec.h"
#include "smemlint/frontend/inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <link.h>
#include <sys/stat.h>

#include <cstdlib>
#include <tuple>

namespace smemlint::analysis {
namespace {

constexpr unsigned kChecksumDigits = 16;

/// What decides a result and is in no job: this program, its libraries, and the environment.
std::string describeContext() {
  std::string context(version());
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *data) {
        struct stat status{};
        if (stat(*object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe", &status) == 0) {
          llvm::raw_string_ostream(*static_cast<std::string *>(data))
              << ' ' << status.st_size << '@' << status.st_mtim.tv_sec << '.'
              << status.st_mtim.tv_nsec;
        }
        return 0;
      },
      &context);
  for (const char *name :
       {"CPATH", "CPLUS_INCLUDE_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"}) {
    const char *value = std::getenv(name);
    context += '\n';
    context += value != nullptr ? value : "";
  }
  return context;
}

std::string checksum(llvm::StringRef bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), /*LowerCase=*/true, kChecksumDigits);
}

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string &file) {
  if (!llvm::sys::fs::is_regular_file(file)) {
    return nullptr;
  }
  auto buffer = llvm::MemoryBuffer::getFile(file, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  return buffer ? std::move(*buffer) : nullptr;
}

std::vector<std::string> sourcesOf(const UnitResult &result) {
  std::vector<std::string> sources = result.dependencies;
  llvm::append_range(sources, result.neighbours);
  return sources;
}

std::optional<CacheEntry> readEntry(const std::string &path) {
  const std::unique_ptr<llvm::MemoryBuffer> buffer = readFile(path);
  if (!buffer) {
    return std::nullopt;
  }
  const llvm::StringRef payload = buffer->getBuffer().substr(kChecksumDigits);
  return buffer->getBuffer().starts_with(checksum(payload)) ? decodeCacheEntry(payload)
                                                            : std::nullopt;
}

} // namespace

ResultCache::ResultCache(const std::string &directory, uint64_t maxBytes)
    : directory_(directory.empty() ? "" : directory + "/results"), maxBytes_(maxBytes),
      context_(directory.empty() ? "" : describeContext()) {
  // The clock that stamps files.
  clock_gettime(CLOCK_REALTIME_COARSE, &start_);
}

std::string ResultCache::pathFor(const Job &job) const {
  const auto digest = llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(context_ + encode(job)));
  // pruneCache removes only files with this prefix.
  return directory_ + "/llvmcache-" + llvm::toHex(digest, /*LowerCase=*/true);
}

uint64_t ResultCache::contentHash(const std::string &file) {
  const auto [known, isNew] = contentHashes_.try_emplace(file, 0);
  if (isNew) {
    if (const std::unique_ptr<llvm::MemoryBuffer> buffer = readFile(file)) {
      known->second = llvm::xxh3_64bits(buffer->getBuffer());
    } else if (llvm::sys::fs::is_directory(file)) {
      known->second = llvm::xxh3_64bits(llvm::join(frontend::listCudaFiles(file), "\n"));
    }
  }
  return known->second;
}

bool ResultCache::exists(const std::string &file) {
  const auto [known, isNew] = existence_.try_emplace(file, false);
  if (isNew) {
    known->second = llvm::sys::fs::exists(file);
  }
  return known->second;
}

bool ResultCache::changedSinceStart(const std::string &file) const {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 &&
         std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
             std::tie(start_.tv_sec, start_.tv_nsec);
}

std::optional<UnitResult> ResultCache::find(const Job &job) {
  std::optional<CacheEntry> entry = directory_.empty() ? std::nullopt : readEntry(pathFor(job));
  if (!entry) {
    return std::nullopt;
  }
  const std::vector<std::string> sources = sourcesOf(entry->result);
  const auto hashes =
      llvm::map_range(sources, [&](const std::string &file) { return contentHash(file); });
  if (!llvm::equal(hashes, entry->contentHashes) ||
      llvm::any_of(entry->result.absentFiles,
                   [&](const std::string &file) { return exists(file); })) {
    return std::nullopt;
  }
  return std::move(entry->result);
}

void ResultCache::store(const Job &job, const UnitResult &result) {
  if (directory_.empty() || !llvm::is_contained(result.dependencies, job.request.command.file) ||
      llvm::any_of(result.report.errors, [](const InputError &error) { return error.fatal; })) {
    return;
  }
  CacheEntry entry{result};
  for (const std::string &file : sourcesOf(result)) {
    entry.contentHashes.push_back(contentHash(file));
    // The worker may have read other text than was hashed.
    if (changedSinceStart(file)) {
      return;
    }
  }
  if (llvm::sys::fs::create_directories(directory_)) {
    return;
  }
  const std::string payload = encode(entry);
  llvm::consumeError(llvm::writeToOutput(pathFor(job), [&](llvm::raw_ostream &out) {
    out << checksum(payload) << payload;
    // A stream that is destroyed with an error, such as a full disk, would end the program.
    auto &file = static_cast<llvm::raw_fd_ostream &>(out);
    file.flush();
    const std::error_code error = file.error();
    file.clear_error();
    return llvm::errorCodeToError(error);
  }));
  stored_ = true;
}

void ResultCache::prune() const {
  if (stored_) {
    llvm::CachePruningPolicy policy;
    policy.Interval = std::chrono::seconds(0);
    policy.Expiration = std::chrono::days(30);
    policy.MaxSizePercentageOfAvailableSpace = 0;
    policy.MaxSizeBytes = maxBytes_;
    policy.MaxSizeFiles = 10000;
    llvm::pruneCache(directory_, policy);
  }
}

} // namespace smemlint::analysis
