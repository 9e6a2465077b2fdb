#include "frontend/file_system.h"

#include "frontend/paths.h"
#include "frontend/toolkit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::frontend {
namespace {

struct BuiltinHeader {
  const char *name;
  const char *text;
};

constexpr BuiltinHeader kBuiltinHeaders[] = {
#include "embedded_headers.inc"
};

constexpr llvm::StringLiteral kTorchFolders[] = {"ATen", "THC", "c10", "pybind11", "torch"};

/// Clang's wrapper includes "cuda.h", which nvcc does not. It finds this one before a project's.
const std::string &toolkitHeaderAlias() {
  static const std::string kPath = clangResourceFolder() + "/include/cuda.h";
  return kPath;
}

} // namespace

std::string builtinHeaderText() {
  std::string text;
  for (const BuiltinHeader &header : kBuiltinHeaders) {
    text += header.text;
  }
  return text;
}

SourceFileSystem::SourceFileSystem(const ParseRequest &request)
    : SourceFileSystem(llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
                           llvm::vfs::createPhysicalFileSystem()),
                       request) {}

SourceFileSystem::SourceFileSystem(
    const llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem> &layers,
    const ParseRequest &request)
    : ProxyFileSystem(layers), memory_(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()),
      workingDirectory_(request.command.directory) {
  layers->pushOverlay(memory_);
  // A build folder that is gone does no harm: the paths in the flags are absolute.
  [[maybe_unused]] const auto gone = layers->setCurrentWorkingDirectory(workingDirectory_);
  for (const BuiltinHeader &header : kBuiltinHeaders) {
    overlay((kBuiltinFolder + "/" + header.name).str(),
            llvm::MemoryBuffer::getMemBuffer(header.text));
  }
  if (!request.command.hostOnly) {
    overlay(toolkitHeaderAlias(), llvm::MemoryBuffer::getMemBuffer("#include SMEMLINT_CUDA_H\n"));
  }
  overlay((kStandInFolder + "/.keep").str(), llvm::MemoryBuffer::getMemBuffer(""));
  for (const auto &[path, text] : request.buffers) {
    overlay(path, llvm::MemoryBuffer::getMemBuffer(text, path));
  }
}

void SourceFileSystem::overlay(const std::string &path, std::unique_ptr<llvm::MemoryBuffer> text) {
  memory_->addFile(path, 0, std::move(text));
}

llvm::ErrorOr<llvm::vfs::Status> SourceFileSystem::status(const llvm::Twine &path) {
  const std::string name = absolute(path);
  provideStandIn(name);
  auto result = ProxyFileSystem::status(path);
  if (!result && !name.starts_with(kBuiltinFolder)) {
    absentPaths.insert(name);
  }
  return result;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
SourceFileSystem::openFileForRead(const llvm::Twine &path) {
  const std::string name = absolute(path);
  provideStandIn(name);
  auto result = ProxyFileSystem::openFileForRead(path);
  if (name.starts_with(kBuiltinFolder) || name == toolkitHeaderAlias()) {
    return result;
  }
  if (!result) {
    absentPaths.insert(name);
  } else if (const auto status = (*result)->status(); status && status->isRegularFile()) {
    const auto [entry, isNew] = readFiles.try_emplace(name);
    // Taken before Clang reads the file, so that a change in between makes the digest stale.
    if (takesDigests && isNew) {
      const auto text = getUnderlyingFS().getBufferForFile(name);
      entry->second = text ? llvm::xxh3_64bits((*text)->getBuffer()) : 0;
    }
  }
  return result;
}

/// Every header of PyTorch's exists here, and they all include the one that we have.
void SourceFileSystem::provideStandIn(llvm::StringRef path) {
  llvm::StringRef name = path;
  if (!name.consume_front(kStandInFolder) || !name.consume_front("/") ||
      !llvm::is_contained(kTorchFolders, name.split('/').first)) {
    return;
  }
  const bool isFolder = !llvm::sys::path::has_extension(name);
  overlay((path + (isFolder ? "/.keep" : "")).str(),
          llvm::MemoryBuffer::getMemBufferCopy(
              ("#include \"" + kBuiltinFolder + "/torch.cuh\"\n").str()));
}

std::string SourceFileSystem::absolute(const llvm::Twine &path) const {
  // `..` stays: after a symbolic link, only the disk knows where it leads.
  return llvm::sys::path::is_absolute(path) ? path.str() : (workingDirectory_ + "/" + path).str();
}

} // namespace smemlint::frontend
