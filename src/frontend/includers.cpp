#include "frontend/includers.h"

#include "frontend/paths.h"
#include "frontend/source_tree.h"
#include "smemlint/frontend/inputs.h"
#include "smemlint/support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

/// `reduce` for `ns::reduce<float>`.
StringRef plainName(StringRef name) {
  name = withoutTemplateArguments(name);
  return name.substr(name.rfind(':') + 1);
}

/// Whether a file's text has a kernel for each name that the command's own file gives to one.
bool definesAll(const std::string &file, const CompileCommand &command,
                const std::vector<ParsedKernel> &kernels) {
  std::set<StringRef> names;
  for (const ParsedKernel &kernel : kernels) {
    if (kernel.report.location.file == command.file) {
      names.insert(plainName(kernel.report.name));
    }
  }
  const auto text = llvm::MemoryBuffer::getFile(file);
  return text && !names.empty() && llvm::all_of(names, [&](StringRef name) {
           return llvm::Regex("__global__[^;{]*[^[:alnum:]_]" + llvm::Regex::escape(name) +
                              "[[:space:]]*[(][^;]*[{]")
               .match((*text)->getBuffer());
         });
}

} // namespace

IncluderSearch findIncluders(const CompileCommand &command,
                             const std::vector<ParsedKernel> &kernels) {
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
    if (isFragment || file == command.file) {
      continue;
    }
    const auto version = llvm::find_if(included, [&](const std::string &other) {
      return parentPath(other) == home && definesAll(other, command, kernels);
    });
    if (included.contains(command.file)) {
      search.includers.push_back({file});
    } else if (version != included.end()) {
      search.includers.push_back({file, *version});
    }
  }
  std::ranges::sort(search.includers, {},
                    [](const Includer &one) { return std::tie(one.otherVersion, one.file); });
  return search;
}

} // namespace smemlint::frontend
