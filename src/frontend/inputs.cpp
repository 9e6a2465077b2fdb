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

void applyFlags(CompileCommand &command, const Flags &flags) {
  for (const std::string &flag : flags.clang) {
    // One set of flags serves a whole run, in which there may be C files too.
    if (!command.hostOnly || !command.file.ends_with(".c") || !flag.starts_with("-std=")) {
      command.flags.push_back(flag);
    }
  }
  if (!flags.architecture.empty()) {
    command.architecture = flags.architecture;
  }
}

/// Turns the paths of a run into commands.
class Resolver {
public:
  Resolver(const InputOptions &options, Flags extraFlags)
      : options_(options), extraFlags_(std::move(extraFlags)) {}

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
        if (llvm::Error error = addEntry(entry, entry.file)) {
          return error;
        }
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

  std::vector<CompileCommand> commands;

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

  llvm::Error addEntry(const DatabaseEntry &entry, const std::string &file) {
    llvm::Expected<CompileCommand> command = entry.toCommand();
    if (!command) {
      return command.takeError();
    }
    command->file = file;
    applyFlags(*command, extraFlags_);
    commands.push_back(std::move(*command));
    return llvm::Error::success();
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
      if (!entry.isCuda()) {
        continue;
      }
      if (const auto command = llvm::expectedToOptional(entry.toCommand());
          command && scanner_.includedBy(*command).contains(file)) {
        return &entry;
      }
      if (nearest == nullptr || sharedDepth(entry.file, file) > sharedDepth(nearest->file, file)) {
        nearest = &entry;
      }
    }
    return nearest;
  }

  bool isCuda(const std::string &file) {
    const FileKind kind = fileKind(file);
    return kind == FileKind::Cuda || kind == FileKind::Header ||
           extraFlags_.language == Flags::Language::Cuda || scanner_.mentionsKernels(file);
  }

  /// `neighbours` are the files among which to look for headers, if the database lacks the file.
  llvm::Error addFile(const std::string &file, const Database &database,
                      const std::vector<std::string> &neighbours) {
    const size_t before = commands.size();
    for (const DatabaseEntry &entry : database) {
      if (llvm::Error error = lists(entry, file) ? addEntry(entry, file) : llvm::Error::success()) {
        return error;
      }
    }
    if (commands.size() > before) {
      return llvm::Error::success();
    }
    const bool hostOnly = !isCuda(file);
    if (hostOnly && fileKind(file) != FileKind::Host) {
      return llvm::createStringError("'" + file + "' is not a CUDA or C++ source file");
    }
    if (const DatabaseEntry *lender = hostOnly ? nullptr : findLender(database, file)) {
      return addEntry(*lender, file);
    }
    CompileCommand command{.file = file, .directory = absolutePath("."), .hostOnly = hostOnly};
    applyFlags(command, extraFlags_);
    if (!neighbours.empty()) {
      scanner_.completeIncludePath(command, neighbours);
    }
    commands.push_back(std::move(command));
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
    const size_t first = commands.size();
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
    for (const CompileCommand &command : llvm::drop_begin(commands, first)) {
      // Of files that include each other, the first stays.
      if (!command.hostOnly && !included.contains(command.file)) {
        std::set<std::string> files = scanner_.includedBy(command);
        files.erase(command.file);
        included.merge(files);
      }
    }
    commands.erase(std::remove_if(commands.begin() + first, commands.end(),
                                  [&](const CompileCommand &command) {
                                    return included.contains(command.file) &&
                                           !isListed(database, command.file);
                                  }),
                   commands.end());
  }

  const InputOptions &options_;
  Flags extraFlags_;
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
      }
      result.push_back(std::move(command));
    }
  }
  return result;
}

void sortAndDropRepeats(std::vector<CompileCommand> &commands) {
  const auto identity = [](const CompileCommand &command) {
    return std::tie(command.file, command.hostOnly, command.architecture, command.flags);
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
  Resolver resolver(options, std::move(*extraFlags));
  if (llvm::Error error =
          options.paths.empty() ? resolver.addEverything() : llvm::Error::success()) {
    return error;
  }
  for (const std::string &path : options.paths) {
    if (llvm::Error error = resolver.addPath(path)) {
      return error;
    }
  }
  if (llvm::all_of(resolver.commands, std::mem_fn(&CompileCommand::hostOnly))) {
    return llvm::createStringError("no CUDA file in " +
                                   (options.paths.empty()
                                        ? "the compilation database"
                                        : "'" + llvm::join(options.paths, "', '") + "'"));
  }
  auto commands = forEachArchitecture(std::move(resolver.commands), options.architectures);
  if (commands) {
    sortAndDropRepeats(*commands);
  }
  return commands;
}

} // namespace smemlint::frontend
