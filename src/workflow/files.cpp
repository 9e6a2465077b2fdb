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

std::error_code writeAndRename(const std::string &path, llvm::StringRef text) {
  llvm::SmallString<256> target;
  if (fs::real_path(path, target)) {
    target = path;
  } else if (const std::error_code denied = fs::access(target, fs::AccessMode::Write)) {
    return denied;
  }
  // Not fs::TempFile, which takes a '%' in a folder's name for part of its pattern.
  const std::string temporary =
      (target + "." + llvm::Twine(llvm::sys::Process::getProcessId()) + ".tmp").str();
  llvm::sys::RemoveFileOnSignal(temporary);
  std::error_code error = writeInPlace(temporary, text);
  if (const auto permissions = fs::getPermissions(target); permissions && !error) {
    error = fs::setPermissions(temporary, *permissions);
  }
  if (!error) {
    error = fs::rename(temporary, target);
  }
  if (error) {
    std::remove(temporary.c_str());
  }
  llvm::sys::DontRemoveFileOnSignal(temporary);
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
  if (const auto error = isDevice ? writeInPlace(path, text) : writeAndRename(path, text)) {
    return llvm::createStringError("cannot write '" + path + "': " + error.message());
  }
  return llvm::Error::success();
}

bool isSourceName(llvm::StringRef path) {
  return llvm::is_contained({".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp",
                             ".hxx", ".inc", ".inl", ".def"},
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
