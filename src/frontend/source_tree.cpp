#include "frontend/source_tree.h"

#include "frontend/paths.h"
#include "smemlint/frontend/inputs.h"

#include <clang/Lex/DependencyDirectivesScanner.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MemoryBuffer.h>

namespace smemlint::frontend {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

std::vector<std::string> includeFolders(const CompileCommand &command) {
  std::vector<std::string> folders;
  for (size_t at = 0; at + 1 < command.flags.size(); ++at) {
    if (command.flags[at] == "-I" || command.flags[at] == "-iquote") {
      folders.push_back(command.flags[at + 1]);
    }
  }
  return folders;
}

/// Whether `__global__` stands in the code: in no comment, string or directive.
bool mentionsGlobal(StringRef text) {
  constexpr llvm::StringLiteral kGlobal = "__global__";
  if (!text.contains(kGlobal)) {
    return false;
  }
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer(clang::SourceLocation(), language, text.begin(), text.begin(), text.end());
  bool inDirective = false;
  clang::Token token;
  do {
    lexer.LexFromRawLexer(token);
    inDirective = token.isAtStartOfLine() ? token.is(clang::tok::hash) : inDirective;
    if (!inDirective && token.is(clang::tok::raw_identifier) &&
        token.getRawIdentifier() == kGlobal) {
      return true;
    }
  } while (token.isNot(clang::tok::eof));
  return false;
}

} // namespace

FileKind fileKind(StringRef path) {
  if (path.ends_with(".smemlint.json")) {
    return FileKind::Module;
  }
  return llvm::StringSwitch<FileKind>(llvm::sys::path::extension(path))
      .Cases({".cu", ".hip"}, FileKind::Cuda)
      .CaseLower(".cuf", FileKind::CudaFortran)
      .CasesLower({".f90", ".f95", ".f03", ".f08"}, FileKind::Fortran)
      .Cases({".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl"}, FileKind::Header)
      .Cases({".c", ".C", ".c++", ".cc", ".cpp", ".cxx"}, FileKind::Host)
      .Default(FileKind::Other);
}

size_t sharedDepth(StringRef left, StringRef right) {
  const auto common = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
  return std::count(left.begin(), common.first, '/');
}

llvm::Expected<std::vector<std::string>> listSources(const std::string &folder) {
  std::vector<std::string> files;
  std::string last = folder;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error)) {
    last = entry->path();
    const StringRef name = llvm::sys::path::filename(last);
    if (name.starts_with(".") || name == "CMakeFiles") {
      entry.no_push();
    } else if (fileKind(name) != FileKind::Other && fs::is_regular_file(last)) {
      files.push_back(last);
    }
  }
  if (error) {
    return llvm::createStringError("cannot read '" + last + "': " + error.message());
  }
  llvm::sort(files);
  return files;
}

std::vector<std::string> listCudaFiles(const std::string &folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (fileKind(entry->path()) == FileKind::Cuda && fs::is_regular_file(entry->path())) {
      files.push_back(entry->path());
    }
  }
  llvm::sort(files);
  return files;
}

const SourceScanner::Scan &SourceScanner::scan(const std::string &file) {
  const auto [entry, isNew] = scans_.try_emplace(file);
  Scan &result = entry->second;
  if (!isNew) {
    return result;
  }
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer) {
    return result;
  }
  const StringRef text = (*buffer)->getBuffer();
  result.mentionsKernels = mentionsGlobal(text);
  namespace scanner = clang::dependency_directives_scan;
  llvm::SmallVector<scanner::Token> tokens;
  llvm::SmallVector<scanner::Directive> directives;
  clang::scanSourceForDependencyDirectives(text, tokens, directives);
  for (const scanner::Directive &directive : directives) {
    constexpr size_t kNameToken = 2; // After `#` and `include`.
    if (directive.Kind == scanner::pp_include && directive.Tokens.size() > kNameToken) {
      const scanner::Token &token = directive.Tokens[kNameToken];
      if (const StringRef name = text.substr(token.Offset, token.Length);
          token.is(clang::tok::header_name)) {
        result.includes.push_back({name.drop_front().drop_back().str(), name.starts_with("<")});
      }
    }
  }
  return result;
}

bool SourceScanner::isFile(const std::string &path) {
  const auto [entry, isNew] = isFile_.try_emplace(path);
  if (isNew) {
    entry->second = fs::is_regular_file(path);
  }
  return entry->second;
}

SourceScanner::Reach SourceScanner::follow(const CompileCommand &command) {
  std::vector<std::string> folders = includeFolders(command);
  folders.insert(folders.begin(), ""); // The place of the including file's own folder.
  Reach reach;
  std::vector<std::string> pending{command.file};
  while (!pending.empty()) {
    const std::string file = std::move(pending.back());
    pending.pop_back();
    folders.front() = parentPath(file);
    for (const Include &include : scan(file).includes) {
      const auto folder = std::find_if(
          folders.begin() + (include.angled ? 1 : 0), folders.end(),
          [&](const std::string &place) { return isFile(absolutePath(include.name, place)); });
      if (folder == folders.end()) {
        reach.missing.push_back(include);
      } else if (std::string path = absolutePath(include.name, *folder);
                 reach.files.insert(path).second) {
        pending.push_back(std::move(path));
      }
    }
  }
  return reach;
}

std::set<std::string> SourceScanner::includedBy(const CompileCommand &command) {
  return follow(command).files;
}

void SourceScanner::completeIncludePath(CompileCommand &command,
                                        const std::vector<std::string> &candidates) {
  std::set<std::string> tried;
  for (bool grew = true; grew;) {
    grew = false;
    for (const Include &include : follow(command).missing) {
      if (!tried.insert(include.name).second) {
        continue;
      }
      const std::string suffix = "/" + include.name;
      StringRef nearest;
      for (const std::string &candidate : candidates) {
        if (candidate.ends_with(suffix) &&
            sharedDepth(candidate, command.file) > sharedDepth(nearest, command.file)) {
          nearest = candidate;
        }
      }
      if (nearest.empty()) {
        continue;
      }
      // A project's own `math.h` must not take the place of the system's.
      const bool mayBeSystem = include.angled && !StringRef(include.name).ends_with(".cuh");
      const char *flag = mayBeSystem ? "-idirafter" : include.angled ? "-I" : "-iquote";
      command.flags.insert(command.flags.end(), {flag, nearest.drop_back(suffix.size()).str()});
      grew = true;
      break;
    }
  }
}

} // namespace smemlint::frontend
