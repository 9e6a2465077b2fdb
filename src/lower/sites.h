#pragma once

#include "smemlint/lower/lower.h"

#include <llvm/ADT/DenseMap.h>

#include <map>
#include <tuple>

namespace llvm {
class DIFile;
class DILocation;
class DISubprogram;
} // namespace llvm

namespace smemlint::lower {

/// What a module's debug information says about its files and functions.
class SourceIndex {
public:
  explicit SourceIndex(const SourceFacts &facts) : facts_(facts) {}

  [[nodiscard]] const SourceFacts &facts() const { return facts_; }
  SourceLocation locate(const llvm::DIFile *file, unsigned line, unsigned column = 0);
  SourceLocation locate(const llvm::DILocation &location);

  /// Whether the user did not write `function`: it is a library's or the compiler's.
  bool isLibrary(const llvm::DISubprogram *function);

  /// Whether `function` is a method, but no constructor, of a CUB block or warp collective.
  static bool isCollective(const llvm::DISubprogram *function);

  /// Whether calls in `function` are the user's, even where CUB is a copy inside the project.
  bool mayCallCollectives(const llvm::DISubprogram *function);

private:
  struct File {
    std::string path;
    bool library = false;
  };
  const File &describe(const llvm::DIFile *file);

  const SourceFacts &facts_;
  std::map<const llvm::DIFile *, File> files_;
};

/// Fills Program::sites, with one entry for each distinct chain of locations.
class SiteTable {
public:
  /// Site 0 is the kernel itself.
  SiteTable(SourceIndex &sources, Program &program);

  uint32_t siteOf(const llvm::DILocation &location);

  /// Whether `site` lies in the code inlined for the call at `call`.
  [[nodiscard]] bool isInside(uint32_t site, uint32_t call) const;

private:
  Site describe(const llvm::DILocation &location, uint32_t caller);

  SourceIndex &sources_;
  std::vector<Site> &sites_;
  std::vector<uint32_t> callers_;
  llvm::DenseMap<const llvm::DILocation *, uint32_t> byNode_;
  llvm::DenseMap<std::tuple<const llvm::DISubprogram *, unsigned, unsigned, uint32_t>, uint32_t>
      byContent_;
};

} // namespace smemlint::lower
