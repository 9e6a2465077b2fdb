#include "frontend/libraries.h"

#include "frontend/paths.h"

#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;
using Folder = clang::HeaderSearchOptions::Entry;

constexpr size_t kMostHeadersScanned = 2000;

Libraries librariesFor(StringRef header) {
  const auto startsWithAny = [&](std::initializer_list<StringRef> prefixes) {
    return llvm::any_of(prefixes, [&](StringRef prefix) { return header.starts_with(prefix); });
  };
  if (startsWithAny({"cub/", "thrust/"})) {
    return Libraries::Algorithms;
  }
  if (startsWithAny({"cooperative_groups", "cuda/", "cuda_fp", "cuda_bf16", "mma.h"})) {
    return Libraries::Groups;
  }
  const bool isStandard = !header.empty() && llvm::all_of(header, [](char letter) {
    return llvm::isLower(letter) || letter == '_';
  });
  return isStandard ? Libraries::Standard : Libraries::None;
}

std::vector<StringRef> includedNames(StringRef text) {
  std::vector<StringRef> names;
  for (const StringRef line : llvm::split(text, '\n')) {
    StringRef rest = line.ltrim();
    if (!rest.consume_front("#")) {
      continue;
    }
    rest = rest.ltrim();
    if (rest.consume_front("include")) {
      names.push_back(
          rest.ltrim().substr(1).take_until([](char end) { return end == '>' || end == '"'; }));
    }
  }
  return names;
}

bool isUsers(const ParseRequest &request, const Folder &folder) {
  return llvm::any_of(request.command.flags,
                      [&](StringRef flag) { return flag.ends_with(folder.Path); });
}

} // namespace

std::string includeText(Libraries libraries) {
  return libraries == Libraries::None
             ? ""
             : "#define SMEMLINT_LIBRARIES " + std::to_string(static_cast<int>(libraries)) +
                   "\n#include \"" + kBuiltinFolder.str() + "/libraries.cuh\"\n";
}

Libraries guessLibraries(const ParseRequest &request, StringRef text,
                         const clang::CompilerInvocation &options) {
  // Its own, since what it reads is not what the result depends on.
  SourceFileSystem files(request);
  std::vector<std::string> folders{""};
  for (const Folder &folder : options.getHeaderSearchOpts().UserEntries) {
    if (isUsers(request, folder)) {
      folders.push_back(folder.Path);
    }
  }
  Libraries most = Libraries::None;
  llvm::StringSet<> seen;
  std::vector<std::string> pending;
  const auto scan = [&](StringRef source, const std::string &path) {
    folders.front() = parentPath(path);
    for (const StringRef name : includedNames(source)) {
      if (!seen.insert(name).second) {
        continue;
      }
      const auto own = llvm::find_if(
          folders, [&](const std::string &folder) { return files.exists(folder + "/" + name); });
      if (own != folders.end()) {
        pending.push_back((*own + "/" + name).str());
      } else {
        most = std::max(most, librariesFor(name));
      }
    }
  };
  scan(text, request.command.file);
  for (size_t next = 0;
       next < std::min(pending.size(), kMostHeadersScanned) && most != Libraries::Algorithms;
       ++next) {
    if (const auto header = files.getBufferForFile(pending[next])) {
      scan((*header)->getBuffer(), std::string(pending[next]));
    }
  }
  return most;
}

std::set<std::string> foldersApartFromSystem(const ParseRequest &request,
                                             const clang::CompilerInvocation &options) {
  SourceFileSystem files(request);
  const std::vector<Folder> &folders = options.getHeaderSearchOpts().UserEntries;
  const auto namesIn = [&](const Folder &folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (auto entry = files.dir_begin(folder.Path, error);
         !error && entry != llvm::vfs::directory_iterator(); entry.increment(error)) {
      names.emplace_back(llvm::sys::path::filename(entry->path()));
    }
    return names;
  };
  std::vector<Folder> own;
  std::vector<Folder> others;
  std::ranges::partition_copy(
      folders, std::back_inserter(own), std::back_inserter(others), [&](const Folder &folder) {
        return isUsers(request, folder) && llvm::count_if(folders, [&](const Folder &other) {
                                             return other.Path == folder.Path;
                                           }) == 1;
      });
  llvm::StringSet<> systemNames;
  for (const Folder &folder : own.empty() ? own : others) {
    systemNames.insert_range(namesIn(folder));
  }
  std::set<std::string> apart;
  for (const Folder &folder : own) {
    if (llvm::none_of(namesIn(folder),
                      [&](StringRef name) { return systemNames.contains(name); })) {
      apart.insert(folder.Path);
    }
  }
  return apart;
}

} // namespace smemlint::frontend
