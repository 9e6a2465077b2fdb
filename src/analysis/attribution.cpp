#include "analysis/attribution.h"

#include "smemlint/support/third_party.h"

namespace smemlint::analysis {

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
