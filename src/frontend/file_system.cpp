#include "frontend/file_system.h"

#include "frontend/paths.h"

#include <llvm/ADT/STLExtras.h>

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

} // namespace

std::string builtinHeaderText() {
  std::string text;
  for (const BuiltinHeader &header : kBuiltinHeaders) {
    text += header.text;
  }
  return text;
}

SourceFileSystem::SourceFileSystem(const std::string &workingDirectory)
    : SourceFileSystem(llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
                           llvm::vfs::createPhysicalFileSystem()),
                       workingDirectory) {}

SourceFileSystem::SourceFileSystem(
    const llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem> &layers,
    const std::string &workingDirectory)
    : ProxyFileSystem(layers), memory_(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()),
      workingDirectory_(workingDirectory) {
  layers->pushOverlay(memory_);
  // A build folder that is gone does no harm: the paths in the flags are absolute.
  [[maybe_unused]] const auto gone = layers->setCurrentWorkingDirectory(workingDirectory);
  for (const BuiltinHeader &header : kBuiltinHeaders) {
    overlay((kBuiltinFolder + "/" + header.name).str(),
            llvm::MemoryBuffer::getMemBuffer(header.text));
  }
  overlay((kStandInFolder + "/.keep").str(), llvm::MemoryBuffer::getMemBuffer(""));
}

void SourceFileSystem::overlay(const std::string &path, std::unique_ptr<llvm::MemoryBuffer> text) {
  memory_->addFile(path, 0, std::move(text));
}

llvm::ErrorOr<llvm::vfs::Status> SourceFileSystem::status(const llvm::Twine &path) {
  const std::string name = path.str();
  provideStandIn(name);
  auto result = ProxyFileSystem::status(name);
  if (!result) {
    remember(absentPaths, name);
  }
  return result;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
SourceFileSystem::openFileForRead(const llvm::Twine &path) {
  const std::string name = path.str();
  provideStandIn(name);
  auto result = ProxyFileSystem::openFileForRead(name);
  remember(result ? readFiles : absentPaths, name);
  return result;
}

/// Every header of PyTorch's exists here, and they all include the one that we have.
void SourceFileSystem::provideStandIn(llvm::StringRef path) {
  llvm::StringRef name = path;
  if (!name.consume_front(kStandInFolder) || !name.consume_front("/") ||
      !llvm::is_contained(kTorchFolders, name.split('/').first)) {
    return;
  }
  usedTorchStandIns = true;
  const bool isFolder = !llvm::sys::path::has_extension(name);
  overlay((path + (isFolder ? "/.keep" : "")).str(),
          llvm::MemoryBuffer::getMemBufferCopy(
              ("#include \"" + kBuiltinFolder + "/torch.cuh\"\n").str()));
}

void SourceFileSystem::remember(std::set<std::string> &paths, llvm::StringRef path) const {
  if (path.starts_with(kBuiltinFolder)) {
    return;
  }
  // `..` stays: after a symbolic link, only the disk knows where it leads.
  paths.insert(llvm::sys::path::is_absolute(path) ? path.str()
                                                  : absolutePath(path, workingDirectory_));
}

} // namespace smemlint::frontend
