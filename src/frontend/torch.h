#pragma once

#include <string>
#include <vector>

namespace smemlint::frontend {

bool holdsTorchHeaders(const std::string &folder);

/// The include folders of the PyTorch that the user's Python would import, if it has one.
std::vector<std::string> installedTorchFolders();

} // namespace smemlint::frontend
