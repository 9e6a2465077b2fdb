#pragma once

#include "frontend/header_cache.h"
#include "frontend/include_log.h"
#include "frontend/invocation.h"
#include "frontend/libraries.h"

#include <clang/Frontend/CompilerInvocation.h>

namespace smemlint::frontend {

/// Makes the name of the file that holds a file's leading directives. It is on no disk.
inline constexpr llvm::StringLiteral kPreambleSuffix = ".preamble";

/// The start of a translation unit, ready to be loaded.
struct Precompiled {
  CachedHeader header;
  size_t coveredBytes = 0; ///< Of the main file, whose leading directives it may stand for.
  bool hasUserCode = false;
  bool hasLibraries = false; ///< Some of which the file may not include.
  /// Set if it holds system headers that the project's own include. The parse must log this entry
  /// too, or be repeated without them.
  std::optional<IncludeLog::Entry> hoisted;
};

/// What a parse may take from a precompiled header. A parse that fails is repeated with less.
struct Shortcuts {
  bool libraries = true;
  bool leadingIncludes = true;
  bool hoisting = true;
};

/// Finds or makes the precompiled header for one parse.
class Precompiler {
public:
  Precompiler(const ParseRequest &request, llvm::StringRef text, Invocation &invocation,
              SourceFileSystem &files, Shortcuts allowed);

  /// Has the invocation load the prelude, and where that pays, what the file includes first.
  Precompiled install();
  /// The file's leading run of system includes, which an IncludeLog must leave out.
  [[nodiscard]] size_t leadingBytes() const { return leadingBytes_; }
  /// Precompiles the system headers that a parse without hoisting has logged, for files that start
  /// like this one. A log that has failed is not tried again.
  void learn(const IncludeLog &log, bool hadErrors);

private:
  /// A file that exists only to be precompiled.
  struct Source {
    enum class Kind : uint8_t {
      Common,   ///< The same under any macros and folders of the project's.
      Includes, ///< With system headers as this file includes them.
      Preamble, ///< With the user's code.
    };
    Kind kind = Kind::Common;
    std::string path;
    std::string text;
  };
  /// What an earlier parse has logged, and the precompiled header that was made for it.
  struct Hint {
    IncludeLog::Entry entry;
    uint64_t header = 0; ///< A digest; 0 if hoisting failed.
  };

  [[nodiscard]] bool isEnabled() const;
  [[nodiscard]] bool forcesIncludes() const;
  [[nodiscard]] Source leadingAnd(llvm::StringRef directives) const;
  [[nodiscard]] std::string keyFor(const Source &source) const;
  [[nodiscard]] std::optional<Hint> loadHint();
  Precompiled installCommon();
  std::optional<CachedHeader> obtain(const Source &source);
  CachedHeader build(const Source &source, const std::string &key);
  Precompiled use(const Source &source, CachedHeader header, size_t coveredBytes);

  const ParseRequest &request_;
  Invocation &invocation_;
  const clang::CompilerInvocation original_; ///< As it was before `install`.
  SourceFileSystem &files_;
  HeaderCache cache_;
  Shortcuts allowed_;
  Libraries libraries_ = Libraries::None;
  std::set<std::string> foldersLeftOut_; ///< Of the search path, for what is common.
  std::string preamble_;                 ///< All leading directives.
  std::string leading_;
  size_t leadingBytes_ = 0;
  std::string hintKey_;
  std::optional<Hint> hint_;
  bool mayLearn_ = true;
};

} // namespace smemlint::frontend
