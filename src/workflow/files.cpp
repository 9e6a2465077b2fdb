#include "smemlint/workflow/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <filesystem>
#include <unistd.h>

namespace smemlint::workflow {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeAll(llvm::raw_fd_ostream &out, llvm::StringRef text) {
  out << text;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code writeInPlace(const std::string &path, llvm::StringRef text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  return error ? error : writeAll(out, text);
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
llvm::ErrorOr<std::string> followLinks(std::filesystem::path path) {
  constexpr unsigned kMostLinks = 40;
  for (unsigned followed = 0; followed < kMostLinks; ++followed) {
    std::error_code isNoLink;
    const std::filesystem::path target = std::filesystem::read_symlink(path, isNoLink);
    if (isNoLink) {
      return path.string();
    }
    path = path.parent_path() / target;
  }
  return std::make_error_code(std::errc::too_many_symbolic_link_levels);
}

/// Gives `copy` the owner and mode of a file. False if it cannot take that file's place.
bool standsInFor(const std::string &copy, const fs::file_status &original) {
  return original.getLinkCount() == 1 &&
         ::chown(copy.c_str(), original.getUser(), original.getGroup()) == 0 &&
         !fs::setPermissions(copy, original.permissions());
}

/// A copy is written first in any case, so that a full disk costs nothing.
std::error_code replace(const std::string &path, llvm::StringRef text) {
  const llvm::ErrorOr<std::string> target = followLinks(path);
  if (!target) {
    return target.getError();
  }
  fs::file_status original;
  const bool isNew = static_cast<bool>(fs::status(*target, original));
  if (const auto denied = isNew ? std::error_code() : fs::access(*target, fs::AccessMode::Write)) {
    return denied;
  }
  // Not fs::TempFile, which takes a '%' in a folder's name for part of its pattern.
  const std::string copy =
      *target + "." + std::to_string(llvm::sys::Process::getProcessId()) + ".tmp";
  llvm::sys::RemoveFileOnSignal(copy);
  std::error_code error = writeInPlace(copy, text);
  if (!error && (isNew || standsInFor(copy, original))) {
    error = fs::rename(copy, *target);
  } else if (!error) {
    std::remove(copy.c_str());
    error = writeInPlace(*target, text);
  }
  std::remove(copy.c_str());
  llvm::sys::DontRemoveFileOnSignal(copy);
  return error;
}

} // namespace

llvm::Expected<std::string> readFile(const std::string &path, const Buffers &buffers) {
  if (const auto buffer = buffers.find(path); buffer != buffers.end()) {
    return buffer->second;
  }
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) {
    return llvm::createStringError("cannot read '" + path + "': " + file.getError().message());
  }
  return (*file)->getBuffer().str();
}

llvm::Error writeFile(const std::string &path, llvm::StringRef text) {
  const bool isDevice = fs::exists(path) && !fs::is_regular_file(path);
  if (const auto error = isDevice ? writeInPlace(path, text) : replace(path, text)) {
    return llvm::createStringError("cannot write '" + path + "': " + error.message());
  }
  return llvm::Error::success();
}

bool isSourceName(llvm::StringRef path) {
  return llvm::is_contained({".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp",
                             ".hxx", ".inc", ".inl", ".def", ".hip", ".cuf", ".CUF", ".f90",
                             ".F90"},
                            llvm::sys::path::extension(path));
}

std::string findAbove(llvm::StringRef file, llvm::StringRef name) {
  for (llvm::StringRef folder = llvm::sys::path::parent_path(file); !folder.empty();
       folder = llvm::sys::path::parent_path(folder)) {
    llvm::SmallString<256> candidate(folder);
    llvm::sys::path::append(candidate, name);
    if (fs::exists(candidate)) {
      return candidate.str().str();
    }
  }
  return {};
}

} // namespace smemlint::workflow
