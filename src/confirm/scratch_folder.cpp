#include "confirm/scratch_folder.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace smemlint::confirm {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder()
    : path_(fs::absolute(fs::temp_directory_path()) / "smemlint-confirm-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ScratchFolder::link(const std::string &name, const std::string &target) const {
  fs::create_directory_symlink(fs::absolute(target), file(name));
}

} // namespace smemlint::confirm
