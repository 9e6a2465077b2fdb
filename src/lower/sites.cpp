#include "lower/sites.h"
#include "smemlint/support/names.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace smemlint::lower {
namespace {

bool isInCub(const llvm::DIScope *scope) {
  for (; scope != nullptr; scope = scope->getScope()) {
    if (llvm::isa<llvm::DINamespace>(scope) && scope->getName() == "cub") {
      return true;
    }
  }
  return false;
}

/// The arguments of a library's templates run to pages, and every site would hold a copy.
std::string shortName(const llvm::DISubprogram &function) {
  constexpr size_t kLongestName = 120;
  const llvm::StringRef name = function.getName();
  return name.size() <= kLongestName || !name.contains('<')
             ? name.str()
             : std::string(withoutTemplateArguments(name)) + "<...>";
}

} // namespace

const SourceIndex::File &SourceIndex::describe(const llvm::DIFile *file) {
  auto [entry, isNew] = files_.try_emplace(file);
  if (isNew && file != nullptr) {
    llvm::SmallString<256> path;
    if (!llvm::sys::path::is_absolute(file->getFilename())) {
      path = file->getDirectory();
    }
    llvm::sys::path::append(path, file->getFilename());
    std::ignore = llvm::sys::fs::make_absolute(path);
    llvm::sys::path::remove_dots(path, true);
    entry->second.path = path.str();
    entry->second.library = facts_.isLibraryFile && facts_.isLibraryFile(entry->second.path);
  }
  return entry->second;
}

SourceLocation SourceIndex::locate(const llvm::DIFile *file, unsigned line, unsigned column) {
  return {describe(file).path, line, column};
}

SourceLocation SourceIndex::locate(const llvm::DILocation &location) {
  if (location.getLine() == 0) {
    const llvm::DISubprogram *function = location.getScope()->getSubprogram();
    return locate(function->getFile(), function->getLine());
  }
  return locate(location.getFile(), location.getLine(), location.getColumn());
}

bool SourceIndex::isLibrary(const llvm::DISubprogram *function) {
  return function == nullptr || function->isArtificial() || describe(function->getFile()).library;
}

bool SourceIndex::isCollective(const llvm::DISubprogram *function) {
  const auto *owner =
      function != nullptr ? llvm::dyn_cast_or_null<llvm::DIType>(function->getScope()) : nullptr;
  if (owner == nullptr || !isInCub(owner)) {
    return false;
  }
  const llvm::StringRef type = withoutTemplateArguments(owner->getName());
  const llvm::StringRef method = withoutTemplateArguments(function->getName());
  return (type.starts_with("Block") || type.starts_with("Warp")) && method != type &&
         !method.starts_with("~") && !method.starts_with("operator");
}

SiteTable::SiteTable(SourceIndex &sources, Program &program)
    : sources_(sources), sites_(program.sites), callers_{kNone} {
  sites_.push_back({{{program.location, program.name}}});
}

uint32_t SiteTable::siteOf(const llvm::DILocation &location) {
  if (const auto known = byNode_.find(&location); known != byNode_.end()) {
    return known->second;
  }
  const llvm::DILocation *call = location.getInlinedAt();
  const uint32_t caller = call != nullptr ? siteOf(*call) : kNone;
  const auto [entry, isNew] = byContent_.try_emplace(
      {location.getScope()->getSubprogram(), location.getLine(), location.getColumn(), caller},
      sites_.size());
  if (isNew) {
    sites_.push_back(describe(location, caller));
    callers_.push_back(caller);
  }
  return byNode_[&location] = entry->second;
}

Site SiteTable::describe(const llvm::DILocation &location, uint32_t caller) {
  const llvm::DISubprogram *function = location.getScope()->getSubprogram();
  Site site{{{sources_.locate(location), shortName(*function), sources_.isLibrary(function)}}};
  if (caller == kNone) {
    return site;
  }
  const Site &call = sites_[caller];
  site.frames.insert(site.frames.end(), call.frames.begin(), call.frames.end());
  site.collective = call.collective;
  if (site.collective == kNone && SourceIndex::isCollective(function) &&
      sources_.mayCallCollectives(location.getInlinedAt()->getScope()->getSubprogram())) {
    site.collective = caller;
    site.frames.front().function =
        "cub::" + std::string(withoutTemplateArguments(function->getScope()->getName())) +
        "::" + std::string(withoutTemplateArguments(function->getName()));
  }
  return site;
}

bool SiteTable::isInside(uint32_t site, uint32_t call) const {
  while (site != kNone && callers_[site] != call) {
    site = callers_[site];
  }
  return site != kNone;
}

bool SourceIndex::mayCallCollectives(const llvm::DISubprogram *function) {
  return !isLibrary(function) && !isInCub(function);
}

} // namespace smemlint::lower
