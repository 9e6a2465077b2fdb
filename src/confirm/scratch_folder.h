#pragma once

#include <string>

namespace smemlint::confirm {

/// A new temporary folder, which goes with this object.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::string &path() const { return path_; }
  [[nodiscard]] std::string file(const std::string &name) const { return path_ + "/" + name; }

  /// Makes `name` a symbolic link to a folder elsewhere.
  void link(const std::string &name, const std::string &target) const;

private:
  std::string path_;
};

} // namespace smemlint::confirm
