#include "smemlint/workflow/suppressions.h"

#include "workflow/places.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>

namespace smemlint::workflow {
namespace {

using llvm::StringRef;
using Entry = Suppressions::Entry;

constexpr StringRef kMarker = "NOLINT";

bool matches(StringRef glob, StringRef rule) {
  const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  return pattern && pattern->match(rule);
}

/// What begins a comment in a file that is not C++. Python's strings may hold CUDA's comments.
std::vector<StringRef> commentOpeners(StringRef file) {
  const std::string extension = llvm::sys::path::extension(file).lower();
  if (extension == ".py" || extension == ".jl") {
    return {"#", "//"};
  }
  const bool isFortran =
      llvm::is_contained({".cuf", ".f90", ".f95", ".f03", ".f08"}, StringRef(extension));
  return isFortran ? std::vector<StringRef>{"!"} : std::vector<StringRef>{};
}

std::vector<StringRef> lineCommentsIn(StringRef text, llvm::ArrayRef<StringRef> openers) {
  std::vector<StringRef> comments;
  for (const StringRef line : llvm::split(text, '\n')) {
    size_t start = StringRef::npos;
    for (const StringRef opener : openers) {
      start = std::min(start, line.find(opener));
    }
    comments.push_back(line.substr(start));
  }
  return comments;
}

std::vector<StringRef> commentsIn(const std::string &text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer(clang::SourceLocation(), language, text.data(), text.data(),
                     text.data() + text.size());
  lexer.SetCommentRetentionState(true);
  std::vector<StringRef> comments;
  clang::Token token{};
  do {
    lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::comment)) {
      comments.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
    }
  } while (token.isNot(clang::tok::eof));
  return comments;
}

/// The globs that follow a directive: all rules if there is no list, none if it is not closed.
llvm::SmallVector<StringRef> globsAt(StringRef rest) {
  if (!rest.consume_front("(")) {
    return {"*"};
  }
  llvm::SmallVector<StringRef> globs;
  if (const size_t close = rest.find_first_of(")\n"); rest.substr(close).starts_with(')')) {
    llvm::SplitString(rest.take_front(close), globs, ", \t");
  }
  return globs;
}

void addEntry(std::vector<Entry> &entries, const SourceLocation &at, StringRef directive,
              StringRef glob) {
  const auto add = [&](unsigned first, unsigned last) {
    entries.push_back({at, directive.str(), glob.str(), first, last});
  };
  if (directive == "NOLINT") {
    add(at.line, at.line);
  } else if (directive == "NOLINTNEXTLINE") {
    add(at.line + 1, at.line + 1);
  } else if (directive == "NOLINTBEGIN") {
    add(at.line, 0);
  } else if (directive == "NOLINTEND") {
    const auto open = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry &entry) {
      return entry.lastLine == 0 && entry.glob == glob;
    });
    if (open != entries.rend()) {
      open->lastLine = at.line;
    }
  }
}

std::vector<Entry> readEntries(const std::string &file, const std::string &text) {
  std::vector<Entry> entries;
  if (!StringRef(text).contains(kMarker)) {
    return entries;
  }
  llvm::SourceMgr lines;
  lines.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  const std::vector<StringRef> openers = commentOpeners(file);
  for (StringRef rest : openers.empty() ? commentsIn(text) : lineCommentsIn(text, openers)) {
    while (!(rest = rest.substr(rest.find(kMarker))).empty()) {
      const StringRef directive = rest.take_while(llvm::isAlnum);
      const auto [line, column] = lines.getLineAndColumn(llvm::SMLoc::getFromPointer(rest.begin()));
      rest = rest.drop_front(directive.size());
      for (const StringRef glob : globsAt(rest)) {
        addEntry(entries, {file, line, column}, directive, glob);
      }
    }
  }
  return entries;
}

} // namespace

Suppressions::Suppressions(std::vector<std::string> rules, const Buffers &buffers)
    : rules_(std::move(rules)), buffers_(buffers) {}

std::vector<Entry> &Suppressions::entriesOf(const std::string &file) {
  const auto [known, isNew] = entries_.try_emplace(file);
  if (isNew) {
    known->second =
        readEntries(file, llvm::expectedToOptional(readFile(file, buffers_)).value_or(""));
    std::erase_if(known->second, [&](const Entry &entry) {
      return llvm::none_of(rules_, [&](StringRef rule) { return matches(entry.glob, rule); });
    });
  }
  return known->second;
}

bool Suppressions::covers(const Finding &finding) {
  bool covered = false;
  using Role = RelatedPlace::Role;
  for (const SourceLocation &place :
       faultPlaces(finding, {Role::Access, Role::Caller, Role::Origin})) {
    for (Entry &entry : entriesOf(place.file)) {
      if (entry.firstLine <= place.line && place.line <= entry.lastLine &&
          matches(entry.glob, finding.rule)) {
        covered = entry.used = true;
      }
    }
  }
  return covered;
}

void Suppressions::apply(Report &report) {
  std::erase_if(report.findings, [&](const Finding &finding) { return covers(finding); });
  for (const auto &[file, entries] : entries_) {
    for (const Entry &entry : entries) {
      if (entry.lastLine == 0) {
        report.errors.push_back(
            {entry.location, "NOLINTBEGIN(" + entry.glob + ") has no NOLINTEND, and is ignored"});
      }
    }
  }
}

std::vector<Finding> Suppressions::unused(const Report &report, const std::set<std::string> &files,
                                          const std::set<std::string, std::less<>> &enabled) {
  std::set<std::string> doubtful;
  for (const KernelReport &kernel : report.kernels) {
    if (kernel.status != KernelStatus::Checked) {
      doubtful.insert(kernel.location.file);
    }
  }
  for (const InputError &error : report.errors) {
    doubtful.insert(error.location.file);
  }
  std::vector<Finding> findings;
  for (const std::string &file : files) {
    for (const Entry &entry : entriesOf(file)) {
      if (!entry.used && enabled.contains(entry.glob) && !doubtful.contains(file)) {
        findings.push_back({.rule = std::string(kUnusedNolintRule),
                            .message = entry.directive + "(" + entry.glob + ") hides no finding",
                            .location = entry.location});
      }
    }
  }
  return findings;
}

} // namespace smemlint::workflow
