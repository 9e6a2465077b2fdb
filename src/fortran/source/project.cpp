#include "fortran/source/project.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace smemlint::fortran {
namespace {

namespace fs = llvm::sys::fs;

llvm::Expected<Source> readSource(const std::string &path, const frontend::ParseRequest &request) {
  Source source{path};
  if (const auto buffer = request.buffers.find(path); buffer != request.buffers.end()) {
    source.text = buffer->second;
  } else if (const auto file = llvm::MemoryBuffer::getFile(path)) {
    source.text = (*file)->getBuffer();
  } else {
    return llvm::createStringError("cannot read it: " + file.getError().message());
  }
  source.outline = outlineOf(source.text);
  return source;
}

std::set<std::string> fortranFilesIn(const std::string &folder) {
  std::set<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (llvm::is_contained({".cuf", ".f90", ".f95", ".f03", ".f08"},
                           llvm::sys::path::extension(entry->path()).lower()) &&
        fs::is_regular_file(entry->path())) {
      files.insert(entry->path());
    }
  }
  return files;
}

size_t commonLength(const std::string &a, const std::string &b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

class Gatherer {
public:
  explicit Gatherer(std::vector<Source> candidates) : candidates_(std::move(candidates)) {}

  std::vector<Source> gather() && {
    const Source &first = candidates_.front();
    add(first);
    for (const Source &other : candidates_) {
      if (launchesKernelOf(other, first) && uses(other, first)) {
        add(other);
      }
    }
    return std::move(ordered_);
  }

private:
  /// Of several files that define a module, the one whose path is most like its user's.
  [[nodiscard]] const Source *definerOf(const std::string &module, const Source &user) const {
    const Source *best = nullptr;
    for (const Source &candidate : candidates_) {
      if (candidate.outline.modules.contains(module) &&
          (best == nullptr ||
           commonLength(candidate.path, user.path) > commonLength(best->path, user.path))) {
        best = &candidate;
      }
    }
    return best;
  }

  /// Directly, or through other modules.
  [[nodiscard]] bool uses(const Source &user, const Source &used) const {
    std::vector<const Source *> reached{&user};
    for (size_t index = 0; index < reached.size(); ++index) {
      for (const std::string &module : reached[index]->outline.usedModules) {
        const Source *definer = definerOf(module, *reached[index]);
        if (definer != nullptr && !llvm::is_contained(reached, definer)) {
          reached.push_back(definer);
        }
      }
    }
    // A kernel outside any module is known to its users by an interface block.
    return llvm::is_contained(reached, &used) || used.outline.modules.empty();
  }

  static bool definesKernel(const Source &source, const std::string &name) {
    return llvm::any_of(source.outline.procedures, [&](const Outline::Procedure &procedure) {
      return procedure.kernel && procedure.name == name;
    });
  }

  static bool launchesKernelOf(const Source &launcher, const Source &owner) {
    return llvm::any_of(launcher.outline.launches, [&](const Outline::Launch &launch) {
      return definesKernel(owner, launch.kernel) && !definesKernel(launcher, launch.kernel);
    });
  }

  void add(const Source &source) {
    if (!seen_.insert(&source).second) {
      return;
    }
    for (const std::string &module : source.outline.usedModules) {
      if (const Source *definer = definerOf(module, source)) {
        add(*definer);
      }
    }
    ordered_.push_back(source);
  }

  std::vector<Source> candidates_;
  std::set<const Source *> seen_;
  std::vector<Source> ordered_;
};

} // namespace

llvm::Expected<Project> gatherSources(const frontend::ParseRequest &request) {
  const frontend::CompileCommand &command = request.command;
  std::vector<Source> candidates(1);
  if (llvm::Error error = readSource(command.file, request).moveInto(candidates.front())) {
    return error;
  }
  std::vector<std::string> searched = valuesOf("-I", command.flags);
  searched.push_back(llvm::sys::path::parent_path(command.file).str());
  std::set<std::string> paths(command.companions.begin(), command.companions.end());
  for (const std::string &folder : searched) {
    paths.merge(fortranFilesIn(folder));
  }
  paths.erase(command.file);
  for (const std::string &path : paths) {
    if (std::optional<Source> source = llvm::expectedToOptional(readSource(path, request))) {
      candidates.push_back(std::move(*source));
      searched.push_back(path);
    }
  }
  return Project{Gatherer(std::move(candidates)).gather(), std::move(searched)};
}

std::vector<std::string> valuesOf(llvm::StringRef flag, const std::vector<std::string> &flags) {
  std::vector<std::string> values;
  for (size_t index = 0; index < flags.size(); ++index) {
    llvm::StringRef word = flags[index];
    if (word.consume_front(flag) && (!word.empty() || ++index < flags.size())) {
      values.push_back(word.empty() ? flags[index] : word.str());
    }
  }
  return values;
}

} // namespace smemlint::fortran
