#include "analysis/attribution.h"

namespace smemlint::analysis {
namespace {

namespace path = llvm::sys::path;

constexpr llvm::StringLiteral kThirdPartyFolders[] = {
    "3rd_party",     "3rdparty",    "_deps",       "extern",     "external", "externals",
    "site-packages", "third-party", "third_party", "thirdparty", "vendor"};

/// Folders that also hold the compiled file do not count: to its author, that is not third-party.
bool isThirdParty(llvm::StringRef file, llvm::StringRef compiledFile) {
  const auto own = std::mismatch(path::begin(file), path::end(file), path::begin(compiledFile),
                                 path::end(compiledFile));
  return std::any_of(own.first, path::end(file), [](llvm::StringRef folder) {
    return llvm::is_contained(kThirdPartyFolders, folder.lower());
  });
}

} // namespace

void attributeToUser(program::Program &program, const frontend::ParseRequest &request) {
  std::map<std::string, bool> foreignFiles;
  const auto isForeign = [&](const program::Site::Frame &frame) {
    const std::string &file = frame.location.file;
    const auto [entry, isNew] = foreignFiles.try_emplace(file);
    if (isNew) {
      entry->second = request.excluded.contains(file) || isThirdParty(file, request.command.file);
    }
    return frame.library || entry->second;
  };
  for (program::Site &site : program.sites) {
    if (!llvm::all_of(site.frames, isForeign)) {
      for (program::Site::Frame &frame : site.frames) {
        frame.library = isForeign(frame);
      }
    }
  }
}

} // namespace smemlint::analysis
