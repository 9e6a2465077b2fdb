#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <set>
#include <string>

namespace smemlint::frontend {

/// Where the program's own files appear to be.
inline constexpr llvm::StringLiteral kBuiltinFolder = "/smemlint-builtin";
inline constexpr llvm::StringLiteral kPrelude = "/smemlint-builtin/prelude.cuh";
/// Searched last: it answers for headers that are often not installed.
inline constexpr llvm::StringLiteral kStandInFolder = "/smemlint-builtin/stand-ins";

/// The text of all the built-in headers, for a cache's key.
std::string builtinHeaderText();

/// The disk, under the built-in headers and any unsaved text. Remembers what was asked of it.
class SourceFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  explicit SourceFileSystem(const std::string &workingDirectory);

  void overlay(const std::string &path, std::unique_ptr<llvm::MemoryBuffer> text);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  std::set<std::string> readFiles;   ///< Absolute, and without the built-in ones.
  std::set<std::string> absentPaths; ///< Likewise; files and folders.
  bool usedTorchStandIns = false;

private:
  SourceFileSystem(const llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem> &layers,
                   const std::string &workingDirectory);
  void provideStandIn(llvm::StringRef path);
  void remember(std::set<std::string> &paths, llvm::StringRef path) const;

  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory_;
  std::string workingDirectory_;
};

} // namespace smemlint::frontend
