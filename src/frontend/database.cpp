#include "frontend/database.h"

#include "frontend/flags.h"
#include "frontend/paths.h"
#include "frontend/source_tree.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kDatabaseName = "compile_commands.json";
constexpr llvm::StringLiteral kLaunchers[] = {"buildcache", "ccache", "distcc", "icecc", "sccache"};

llvm::Expected<DatabaseEntry> readEntry(const llvm::json::Value &value, StringRef databaseFolder) {
  DatabaseEntry entry;
  std::string command;
  llvm::json::Path::Root root("an entry");
  llvm::json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("file", entry.file) || !fields.map("directory", entry.directory) ||
      !fields.mapOptional("arguments", entry.arguments) ||
      !fields.mapOptional("command", command)) {
    return root.getError();
  }
  if (entry.arguments.empty()) {
    entry.arguments = splitCommandLine(command);
  }
  while (!entry.arguments.empty() &&
         llvm::is_contained(kLaunchers, llvm::sys::path::stem(entry.arguments.front()))) {
    entry.arguments.erase(entry.arguments.begin());
  }
  if (entry.arguments.empty()) {
    return llvm::createStringError("the entry for '" + entry.file + "' has no command");
  }
  entry.directory = absolutePath(entry.directory, databaseFolder);
  entry.file = absolutePath(entry.file, entry.directory);
  return entry;
}

llvm::Expected<std::vector<DatabaseEntry>> readEntries(StringRef text, StringRef databaseFolder) {
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    return llvm::createStringError("it is saved as UTF-16, not as UTF-8");
  }
  text.consume_front("\xEF\xBB\xBF");
  llvm::Expected<llvm::json::Value> document = llvm::json::parse(text);
  if (!document) {
    return document.takeError();
  }
  if (document->getAsArray() == nullptr) {
    return llvm::createStringError("expected an array of entries");
  }
  std::vector<DatabaseEntry> entries;
  for (const llvm::json::Value &value : *document->getAsArray()) {
    llvm::Expected<DatabaseEntry> entry = readEntry(value, databaseFolder);
    if (!entry) {
      return entry.takeError();
    }
    if (entry->isCuda() || fileKind(entry->file) == FileKind::Host) {
      entries.push_back(std::move(*entry));
    }
  }
  return entries;
}

} // namespace

bool DatabaseEntry::isCuda() const {
  StringRef previous;
  for (const StringRef word : arguments) {
    const StringRef language = previous == "-x" || previous == "--x" ? word : "";
    if (language == "cu" || language == "cuda" || word == "-xcuda" || word.ends_with("-x=cu")) {
      return true;
    }
    previous = word;
  }
  return fileKind(file) == FileKind::Cuda;
}

llvm::Expected<CompileCommand> DatabaseEntry::toCommand() const {
  const StringRef compiler = llvm::sys::path::filename(arguments.front());
  const bool isNvcc = compiler.contains("nvcc") || (isCuda() && !compiler.contains("clang"));
  llvm::Expected<Flags> flags = translateFlags(llvm::ArrayRef(arguments).drop_front(), directory,
                                               isNvcc ? Syntax::Nvcc : Syntax::Gcc);
  if (!flags) {
    return llvm::createStringError("in the compile command for '" + file +
                                   "': " + llvm::toString(flags.takeError()));
  }
  CompileCommand command{file, directory, std::move(flags->clang)};
  command.hostOnly = flags->language == Flags::Language::ByExtension
                         ? fileKind(file) != FileKind::Cuda
                         : flags->language != Flags::Language::Cuda;
  if (!flags->architecture.empty()) {
    command.architecture = flags->architecture;
  }
  return command;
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

llvm::Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &path) {
  const std::string file =
      llvm::sys::fs::is_regular_file(path) ? absolutePath(path) : absolutePath(kDatabaseName, path);
  const auto text = llvm::MemoryBuffer::getFile(file);
  if (!text) {
    return llvm::createStringError("cannot read '" + file + "': " + text.getError().message() +
                                   "; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  auto entries = readEntries((*text)->getBuffer(), parentPath(file));
  if (!entries) {
    return llvm::createStringError("malformed compilation database '" + file +
                                   "': " + llvm::toString(entries.takeError()));
  }
  return entries;
}

} // namespace smemlint::frontend
