#include "smemlint/frontend/inputs.h"

#include "frontend/database.h"
#include "frontend/flags.h"
#include "frontend/paths.h"
#include "frontend/source_tree.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::frontend {
namespace {

namespace fs = llvm::sys::fs;
using Database = std::vector<DatabaseEntry>;

llvm::Expected<Flags> readUserFlags(const std::vector<std::string> &words,
                                    const std::string &directory) {
  llvm::Expected<Flags> flags = translateFlags(words, directory, Syntax::Nvcc);
  if (flags && !flags->unknown.empty()) {
    return llvm::createStringError("unknown compiler flag '" + flags->unknown.front() + "'");
  }
  return flags;
}

InputKind inputKindOf(FileKind kind) {
  return kind == FileKind::Module                                     ? InputKind::Module
         : kind == FileKind::CudaFortran || kind == FileKind::Fortran ? InputKind::Fortran
                                                                      : InputKind::Cuda;
}

/// Turns the paths of a run into commands.
class Resolver {
public:
  Resolver(const InputOptions &options, Flags extraFlags, Flags environmentFlags)
      : options_(options), extraFlags_(std::move(extraFlags)),
        environmentFlags_(std::move(environmentFlags)) {}

  llvm::Error addEverything() {
    const std::string here = absolutePath(".");
    if (options_.buildDirectory.empty() && !findDatabase(here)) {
      return llvm::createStringError(
          "no input: name files or folders, or a compilation database with -p");
    }
    llvm::Expected<const Database &> database = databaseFor(here);
    if (!database) {
      return database.takeError();
    }
    for (const DatabaseEntry &entry : *database) {
      // Host code that the build has yet to generate holds no kernel to miss.
      if (entry.isCuda() || fs::exists(entry.file)) {
        addEntry(entry, entry.file);
      }
    }
    return llvm::Error::success();
  }

  llvm::Error addPath(const std::string &name) {
    const std::string path = absolutePath(name);
    fs::file_status status;
    const std::error_code error = fs::status(path, status);
    if (error && !options_.fromEditor) {
      return llvm::createStringError("cannot read '" + name + "': " + error.message());
    }
    const bool isFolder = fs::is_directory(status);
    if (!error && !isFolder && !fs::is_regular_file(status)) {
      return llvm::createStringError("cannot read '" + name + "': not a regular file");
    }
    llvm::Expected<const Database &> database = databaseFor(isFolder ? path : parentPath(path));
    if (!database) {
      return database.takeError();
    }
    return isFolder ? addFolder(path, *database) : addFile(path, *database, {});
  }

  /// Fortran files without kernels are not analysed, but those with kernels may need their modules.
  std::vector<CompileCommand> finish() {
    std::set<std::string> fortranFiles;
    for (const CompileCommand &command : commands_) {
      if (command.kind == InputKind::Fortran) {
        fortranFiles.insert(command.file);
      }
    }
    for (const Database &database : llvm::make_second_range(databases_)) {
      for (const DatabaseEntry &entry : database) {
        if (inputKindOf(fileKind(entry.file)) == InputKind::Fortran) {
          fortranFiles.insert(entry.file);
        }
      }
    }
    std::erase_if(commands_, [](const CompileCommand &command) {
      return command.kind == InputKind::Fortran && command.hostOnly;
    });
    for (CompileCommand &command : commands_) {
      if (command.kind == InputKind::Fortran) {
        std::ranges::remove_copy(fortranFiles, std::back_inserter(command.companions),
                                 command.file);
      }
    }
    return std::move(commands_);
  }

private:
  llvm::Expected<const Database &> databaseFor(const std::string &folder) {
    const std::string path = options_.buildDirectory.empty() ? findDatabase(folder).value_or("")
                                                             : options_.buildDirectory;
    const auto [entry, isNew] = databases_.try_emplace(path);
    if (isNew && !path.empty()) {
      if (llvm::Error error = readDatabase(path).moveInto(entry->second)) {
        return error;
      }
    }
    return entry->second;
  }

  void addEntry(const DatabaseEntry &entry, const std::string &file) {
    CompileCommand &command = commands_.emplace_back(entry.toCommand());
    command.file = file;
    applyFlags(command, extraFlags_);
  }

  static bool lists(const DatabaseEntry &entry, const std::string &file) {
    return entry.file == file ||
           (llvm::sys::path::filename(entry.file) == llvm::sys::path::filename(file) &&
            fs::equivalent(entry.file, file));
  }

  static bool isListed(const Database &database, const std::string &file) {
    return llvm::any_of(database, [&](const DatabaseEntry &entry) { return lists(entry, file); });
  }

  /// For a file that the database lacks: a CUDA file that includes it, or else the nearest one.
  const DatabaseEntry *findLender(const Database &database, const std::string &file) {
    const DatabaseEntry *nearest = nullptr;
    for (const DatabaseEntry &entry : database) {
      if (!entry.isCuda() || inputKindOf(fileKind(entry.file)) != inputKindOf(fileKind(file))) {
        continue;
      }
      const CompileCommand command = entry.toCommand();
      if (llvm::any_of(command.problems, std::mem_fn(&InputError::fatal))) {
        continue;
      }
      if (scanner_.includedBy(command).contains(file)) {
        return &entry;
      }
      if (nearest == nullptr || sharedDepth(entry.file, file) > sharedDepth(nearest->file, file)) {
        nearest = &entry;
      }
    }
    return nearest;
  }

  /// A Fortran file counts if it is named by itself, and not just found in a folder.
  bool mayHoldKernels(const std::string &file, bool isNamed) {
    const FileKind kind = fileKind(file);
    if (kind == FileKind::Fortran) {
      return isNamed;
    }
    return (kind != FileKind::Host && kind != FileKind::Other) ||
           extraFlags_.language == Flags::Language::Cuda ||
           extraFlags_.language == Flags::Language::Hip || scanner_.mentionsKernels(file);
  }

  /// `neighbours` are the files among which to look for headers, if the database lacks the file.
  llvm::Error addFile(const std::string &file, const Database &database,
                      const std::vector<std::string> &neighbours) {
    const size_t before = commands_.size();
    for (const DatabaseEntry &entry : database) {
      if (lists(entry, file)) {
        addEntry(entry, file);
      }
    }
    if (commands_.size() > before) {
      return llvm::Error::success();
    }
    const bool hostOnly = !mayHoldKernels(file, neighbours.empty());
    if (hostOnly && fileKind(file) == FileKind::Other) {
      return llvm::createStringError("'" + file + "' is not a CUDA or C++ source file");
    }
    if (const DatabaseEntry *lender = hostOnly ? nullptr : findLender(database, file)) {
      addEntry(*lender, file);
      return llvm::Error::success();
    }
    CompileCommand command{.file = file,
                           .directory = absolutePath("."),
                           .hostOnly = hostOnly,
                           .kind = inputKindOf(fileKind(file))};
    if (!hostOnly && command.kind == InputKind::Cuda) {
      applyFlags(command, environmentFlags_);
    }
    applyFlags(command, extraFlags_);
    if (!neighbours.empty()) {
      scanner_.completeIncludePath(command, neighbours);
    }
    commands_.push_back(std::move(command));
    return llvm::Error::success();
  }

  llvm::Error addFolder(const std::string &folder, const Database &database) {
    std::vector<std::string> files;
    if (llvm::Error error = listSources(folder).moveInto(files)) {
      return error;
    }
    std::vector<std::string> neighbours = files;
    if (auto headers = llvm::expectedToOptional(listSources(absolutePath("../include", folder)))) {
      llvm::append_range(neighbours, *headers);
    }
    const size_t first = commands_.size();
    for (const std::string &file : files) {
      if (fileKind(file) != FileKind::Header || scanner_.mentionsKernels(file)) {
        if (llvm::Error error = addFile(file, database, neighbours)) {
          return error;
        }
      }
    }
    dropIncludedFiles(first, database);
    return llvm::Error::success();
  }

  /// A file that another includes is read there, with the declarations and launches around it.
  void dropIncludedFiles(size_t first, const Database &database) {
    std::set<std::string> included;
    for (const CompileCommand &command : llvm::drop_begin(commands_, first)) {
      // Of files that include each other, the first stays.
      if (!command.hostOnly && !included.contains(command.file)) {
        std::set<std::string> files = scanner_.includedBy(command);
        files.erase(command.file);
        included.merge(files);
      }
    }
    commands_.erase(std::remove_if(commands_.begin() + first, commands_.end(),
                                   [&](const CompileCommand &command) {
                                     return included.contains(command.file) &&
                                            !isListed(database, command.file);
                                   }),
                    commands_.end());
  }

  const InputOptions &options_;
  Flags extraFlags_;
  Flags environmentFlags_; ///< For the files that no database lists.
  std::vector<CompileCommand> commands_;
  std::map<std::string, Database> databases_;
  SourceScanner scanner_;
};

llvm::Expected<std::vector<CompileCommand>>
forEachArchitecture(std::vector<CompileCommand> commands, const std::vector<std::string> &names) {
  if (names.empty()) {
    return commands;
  }
  std::vector<CompileCommand> result;
  for (const std::string &name : names) {
    llvm::Expected<std::string> architecture = parseArchitecture(name);
    if (!architecture) {
      return architecture.takeError();
    }
    for (CompileCommand command : commands) {
      if (!command.hostOnly) {
        command.architecture = *architecture;
        command.targets.clear();
      }
      result.push_back(std::move(command));
    }
  }
  return result;
}

void sortAndDropRepeats(std::vector<CompileCommand> &commands) {
  const auto identity = [](const CompileCommand &command) {
    return std::tie(command.file, command.hostOnly, command.architecture, command.flags,
                    command.targets);
  };
  std::ranges::sort(commands, {}, identity);
  commands.erase(std::ranges::unique(commands, {}, identity).begin(), commands.end());
}

} // namespace

llvm::Error addFlags(CompileCommand &command, const std::vector<std::string> &flags) {
  llvm::Expected<Flags> translated = readUserFlags(flags, command.directory);
  if (!translated) {
    return translated.takeError();
  }
  applyFlags(command, *translated);
  return llvm::Error::success();
}

llvm::Expected<std::vector<CompileCommand>> resolveInputs(const InputOptions &options) {
  llvm::Expected<Flags> extraFlags = readUserFlags(options.extraFlags, absolutePath("."));
  if (!extraFlags) {
    return extraFlags.takeError();
  }
  llvm::Expected<Flags> environmentFlags =
      translateFlags(withNvccEnvironment({}), absolutePath("."));
  if (!environmentFlags) {
    return llvm::createStringError("in NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS: " +
                                   llvm::toString(environmentFlags.takeError()));
  }
  Resolver resolver(options, std::move(*extraFlags), std::move(*environmentFlags));
  if (llvm::Error error =
          options.paths.empty() ? resolver.addEverything() : llvm::Error::success()) {
    return error;
  }
  for (const std::string &path : options.paths) {
    if (llvm::Error error = resolver.addPath(path)) {
      return error;
    }
  }
  std::vector<CompileCommand> found = resolver.finish();
  if (llvm::all_of(found, std::mem_fn(&CompileCommand::hostOnly))) {
    return llvm::createStringError("no CUDA file in " +
                                   (options.paths.empty()
                                        ? "the compilation database"
                                        : "'" + llvm::join(options.paths, "', '") + "'"));
  }
  auto commands = forEachArchitecture(std::move(found), options.architectures);
  if (commands) {
    sortAndDropRepeats(*commands);
  }
  return commands;
}

} // namespace smemlint::frontend
