#pragma once

#include "smemlint/frontend/parse.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <set>
#include <string>

namespace smemlint::frontend {

/// Where the program's own files appear to be.
inline constexpr llvm::StringLiteral kBuiltinFolder = "/smemlint-builtin";
inline constexpr llvm::StringLiteral kPrelude = "/smemlint-builtin/prelude.cuh";
/// Holds Invocation::macros.
inline constexpr llvm::StringLiteral kMacroFile = "/smemlint-builtin/command-line";
/// Searched before the toolkit: its headers add to the toolkit's of the same name.
inline constexpr llvm::StringLiteral kShimFolder = "/smemlint-builtin/shims";
/// Searched last: they answer for headers that are often not installed.
inline constexpr llvm::StringLiteral kFallbackFolder = "/smemlint-builtin/fallbacks";
inline constexpr llvm::StringLiteral kStandInFolder = "/smemlint-builtin/stand-ins";

/// The text of all the built-in headers, for a cache's key.
std::string builtinHeaderText();

/// The disk, under the built-in headers and any unsaved text. Remembers what was asked of it.
class SourceFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  explicit SourceFileSystem(const ParseRequest &request);

  void overlay(const std::string &path, std::unique_ptr<llvm::MemoryBuffer> text);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  bool exists(const llvm::Twine &path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  /// By absolute path, without the built-in ones; with a digest of each, if those are taken.
  std::map<std::string, uint64_t> readFiles;
  std::set<std::string> absentPaths; ///< Files and folders.
  bool takesDigests = false;

private:
  SourceFileSystem(const llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem> &layers,
                   const ParseRequest &request);
  void provideStandIn(llvm::StringRef path);
  [[nodiscard]] std::string absolute(const llvm::Twine &path) const;

  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory_;
  std::string workingDirectory_;
};

} // namespace smemlint::frontend
