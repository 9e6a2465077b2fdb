#include "frontend/includers.h"

#include "frontend/paths.h"
#include "frontend/source_tree.h"
#include "smemlint/frontend/inputs.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::frontend {

IncluderSearch findIncluders(const CompileCommand &command) {
  const std::string home = parentPath(command.file);
  std::set<std::string> sources{home, absolutePath("..", home), absolutePath("../src", home)};
  SourceScanner scanner;
  std::map<std::string, std::set<std::string>> includes;
  for (const std::string &folder : sources) {
    for (const std::string &file : listCudaFiles(folder)) {
      includes[file] = scanner.includedBy({.file = file, .flags = command.flags});
    }
  }
  for (const auto &[file, included] : includes) {
    sources.insert(file);
    sources.insert(included.begin(), included.end());
  }

  IncluderSearch search{.sources = {sources.begin(), sources.end()}};
  for (const auto &[file, included] : includes) {
    const bool isFragment = llvm::any_of(includes, [&](const auto &other) {
      return other.second.contains(file) && !included.contains(other.first);
    });
    if (!isFragment && file != command.file && included.contains(command.file)) {
      search.includers.push_back(file);
    }
  }
  return search;
}

} // namespace smemlint::frontend
