#include "frontend/database.h"

#include "frontend/paths.h"
#include "frontend/source_tree.h"
#include "smemlint/support/json_nesting.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

// Clang's JSONCompilationDatabase does not fit: one bad entry costs it the whole database, and it
// takes relative directories from the working directory.

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kDatabaseName = "compile_commands.json";
constexpr llvm::StringLiteral kLaunchers[] = {"buildcache", "ccache", "distcc",
                                              "env",        "icecc",  "sccache"};
constexpr llvm::StringLiteral kModuleFolderFlags[] = {"-I", "-J", "-module-dir", "-module"};

bool isFortran(FileKind kind) { return kind == FileKind::CudaFortran || kind == FileKind::Fortran; }

/// Takes off what stands before the compiler.
void dropLaunchers(DatabaseEntry &entry) {
  std::vector<std::string> &words = entry.arguments;
  for (; !words.empty(); words.erase(words.begin())) {
    const StringRef word = words.front();
    if (word.contains('=') && !word.split('=').first.contains('/')) {
      entry.assignments.push_back(word.str());
    } else if (!llvm::is_contained(kLaunchers, llvm::sys::path::stem(word))) {
      return;
    }
  }
}

DatabaseEntry readEntry(const llvm::json::Value &value, size_t index, const std::string &database) {
  DatabaseEntry entry;
  std::string command;
  const std::string name = "entry " + std::to_string(index + 1);
  llvm::json::Path::Root root(name);
  llvm::json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("file", entry.file) || !fields.map("directory", entry.directory) ||
      !fields.mapOptional("arguments", entry.arguments) ||
      !fields.mapOptional("command", command)) {
    entry.problem = "malformed compilation database: " + llvm::toString(root.getError());
  }
  if (entry.arguments.empty()) {
    entry.arguments = splitCommandLine(command);
  }
  dropLaunchers(entry);
  if (entry.problem.empty() && entry.arguments.empty()) {
    entry.problem = "its entry in the compilation database has no command";
  }
  entry.directory = absolutePath(entry.directory, parentPath(database));
  entry.file = entry.file.empty() ? database : absolutePath(entry.file, entry.directory);
  return entry;
}

/// The macros and the folders of includes and modules. Fortran compilers share little else.
std::vector<std::string> fortranArguments(llvm::ArrayRef<std::string> words) {
  std::vector<std::string> kept;
  while (!words.empty()) {
    StringRef word = words.consume_front();
    const bool isMacro = word.starts_with("-D") || word.starts_with("-U");
    const std::string flag = isMacro ? word.take_front(2).str() : "-I";
    if (isMacro ? word.consume_front(flag) : llvm::any_of(kModuleFolderFlags, [&](StringRef name) {
          return word.consume_front(name);
        })) {
      word.consume_front("=");
      kept.insert(kept.end(),
                  {flag, word.empty() && !words.empty() ? words.consume_front() : word.str()});
    } else if (word.consume_front("-gpu=") && word.contains("cc")) {
      const StringRef capability = word.split("cc").second.split(',').first;
      if (const auto name = llvm::expectedToOptional(parseArchitecture(capability))) {
        kept.push_back("--offload-arch=" + *name);
      }
    }
  }
  return kept;
}

} // namespace

StringRef DatabaseEntry::compiler() const {
  return arguments.empty() ? "" : llvm::sys::path::filename(arguments.front());
}

bool DatabaseEntry::isCuda() const {
  const FileKind kind = fileKind(file);
  // Kokkos's wrapper hands every C++ file to nvcc as CUDA.
  if (compiler() == "nvcc_wrapper" && kind == FileKind::Host && !file.ends_with(".c")) {
    return !llvm::is_contained(arguments, "--host-only");
  }
  StringRef previous;
  for (const StringRef word : arguments) {
    const StringRef language = previous == "-x" || previous == "--x" ? word : "";
    if (llvm::is_contained({"cu", "cuda", "hip"}, language) || word == "-xcuda" ||
        word == "-xhip" || word.ends_with("-x=cu") ||
        (isFortran(kind) && (word == "-cuda" || word.starts_with("-Mcuda")))) {
      return true;
    }
    previous = word;
  }
  return kind == FileKind::Cuda || kind == FileKind::CudaFortran;
}

llvm::Expected<Flags> DatabaseEntry::readFlags() const {
  if (!problem.empty()) {
    return llvm::createStringError(problem);
  }
  const llvm::ArrayRef<std::string> words = llvm::ArrayRef(arguments).drop_front();
  if (isFortran(fileKind(file))) {
    return translateFlags(fortranArguments(words), directory, Syntax::Gcc);
  }
  const bool isNvcc = compiler().contains("nvcc") || (isCuda() && !compiler().contains("clang"));
  return isNvcc ? translateFlags(withNvccEnvironment(words, assignments), directory, Syntax::Nvcc)
                : translateFlags(words, directory, Syntax::Gcc);
}

CompileCommand DatabaseEntry::toCommand() const {
  const FileKind kind = fileKind(file);
  CompileCommand command{.file = file,
                         .directory = directory,
                         .hostOnly = !isCuda() && kind != FileKind::Other,
                         .kind = isFortran(kind) ? InputKind::Fortran : InputKind::Cuda};
  llvm::Expected<Flags> flags = readFlags();
  if (!flags) {
    const std::string message = llvm::toString(flags.takeError());
    command.problems.push_back({{file},
                                problem.empty() ? "in its compile command: " + message : message,
                                /*fatal=*/!command.hostOnly});
    return command;
  }
  if (flags->language != Flags::Language::ByExtension) {
    command.hostOnly = flags->language == Flags::Language::Other;
  }
  command.builtWithClang = compiler().contains("clang") && flags->amdTarget.empty();
  applyFlags(command, *flags);
  return command;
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
    command.targets = flags.targets;
  }
  if (command.hostOnly) {
    return;
  }
  for (const std::string &map : flags.missingModuleMaps) {
    command.problems.push_back(
        {{command.file}, "the build has not written " + map + " yet, so it is read without it"});
  }
  if (!flags.amdTarget.empty()) {
    command.problems.push_back({{command.file},
                                "it is built for AMD's " + flags.amdTarget +
                                    ", but is checked as for NVIDIA's GPUs, with 32-lane warps"});
  }
}

std::optional<std::string> findDatabase(const std::string &folder) {
  for (std::string parent = folder; !parent.empty(); parent = parentPath(parent)) {
    for (const std::string &place : {parent, absolutePath("build", parent)}) {
      if (std::string path = absolutePath(kDatabaseName, place); llvm::sys::fs::exists(path)) {
        return path;
      }
    }
  }
  return std::nullopt;
}

llvm::Expected<std::vector<DatabaseEntry>> parseDatabase(StringRef text,
                                                         const std::string &database) {
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    return llvm::createStringError("it is saved as UTF-16, not as UTF-8");
  }
  text.consume_front("\xEF\xBB\xBF");
  if (llvm::Error error = checkJsonNesting(text)) {
    return error;
  }
  llvm::Expected<llvm::json::Value> document = llvm::json::parse(text);
  if (!document) {
    return document.takeError();
  }
  if (document->getAsArray() == nullptr) {
    return llvm::createStringError("expected an array of entries");
  }
  std::vector<DatabaseEntry> entries;
  for (const auto &[index, value] : llvm::enumerate(*document->getAsArray())) {
    DatabaseEntry entry = readEntry(value, index, database);
    const FileKind kind = fileKind(entry.file);
    if (entry.isCuda() || kind == FileKind::Host || isFortran(kind) || entry.file == database) {
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

llvm::Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &path) {
  const std::string file =
      llvm::sys::fs::is_regular_file(path) ? absolutePath(path) : absolutePath(kDatabaseName, path);
  const auto text = llvm::MemoryBuffer::getFile(file);
  if (!text) {
    return llvm::createStringError("cannot read '" + file + "': " + text.getError().message() +
                                   "; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  auto entries = parseDatabase((*text)->getBuffer(), file);
  if (!entries) {
    return llvm::createStringError("malformed compilation database '" + file +
                                   "': " + llvm::toString(entries.takeError()));
  }
  return entries;
}

} // namespace smemlint::frontend
