#include "report/html/excerpt.h"

#include "report/snippet.h"
#include "smemlint/report/formats.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace smemlint::report {
namespace {

using Role = RelatedPlace::Role;

constexpr unsigned kContextLines = 2;
constexpr size_t kMostAccesses = 12;
constexpr size_t kMostBytesAround = 200;

struct Line {
  unsigned markedColumn = 0;
  bool isAtFault = false;
  std::vector<const RelatedPlace *> notes;
};

using Lines = std::map<unsigned, Line>;

std::string withoutTabs(llvm::StringRef code) {
  return llvm::join(llvm::split(code, '\t'), "    ");
}

void writeCode(Markup &html, llvm::StringRef code, unsigned column) {
  const size_t start = std::min<size_t>(std::max(column, 1U) - 1, code.size());
  const llvm::StringRef rest = code.substr(start, kMostBytesAround);
  const size_t length = column == 0 ? 0 : expressionLength(rest);
  html.text(start > kMostBytesAround ? "…" : "");
  html.text(withoutTabs(code.take_front(start).take_back(kMostBytesAround)));
  if (length != 0) {
    html.leaf("mark", {}, withoutTabs(rest.take_front(length)));
  }
  html.text(withoutTabs(rest.substr(length)) + (start + rest.size() < code.size() ? "…" : ""));
}

void writeFile(Markup &html, const std::string &file, const Lines &lines, SourceFiles &sources) {
  unsigned previous = 0;
  for (const auto &[number, line] : lines) {
    const std::optional<std::string_view> code = sources.line(file, number);
    if (!code && !line.isAtFault && line.notes.empty()) {
      continue;
    }
    std::string style = line.isAtFault ? "line at-fault" : "line";
    style += previous != 0 && number != previous + 1 ? " after-gap" : "";
    previous = number;
    html.element("div", {{"class", style}}, [&] {
      html.leaf("span", {{"class", "number"}}, number == 0 ? "" : std::to_string(number));
      html.element("code", {}, [&] { writeCode(html, code.value_or(""), line.markedColumn); });
    });
    for (const RelatedPlace *note : line.notes) {
      html.leaf("p", {{"class", note->role == Role::Help ? "aside help" : "aside"}},
                (note->role == Role::Help ? "help: " : "") + note->message);
    }
  }
}

} // namespace

void writeExcerpt(Markup &html, const Finding &finding, SourceFiles &sources,
                  const std::string &root) {
  llvm::MapVector<llvm::StringRef, Lines> files;
  const auto show = [&](const SourceLocation &place, bool isAtFault) -> Line & {
    Lines &lines = files[place.file];
    const unsigned context = isAtFault ? kContextLines : 0;
    for (unsigned step = 0; step <= context; ++step) {
      lines.try_emplace(place.line + step);
      lines.try_emplace(place.line > step ? place.line - step : place.line);
    }
    Line &line = lines[place.line];
    if (isAtFault && !std::exchange(line.isAtFault, true)) {
      line.markedColumn = place.column;
    }
    return line;
  };
  show(finding.location, /*isAtFault=*/true);
  size_t accesses = 0;
  for (const RelatedPlace &place : finding.related) {
    accesses += place.role == Role::Access ? 1 : 0;
    if (accesses <= kMostAccesses || (place.role != Role::Access && place.role != Role::Caller)) {
      show(place.location, place.role == Role::Access).notes.push_back(&place);
    }
  }
  html.element("div", {{"class", "source"}}, [&] {
    for (const auto &[file, lines] : files) {
      html.leaf("p", {{"class", "file"}}, displayPath(file.str(), root));
      writeFile(html, file.str(), lines, sources);
    }
    if (accesses > kMostAccesses) {
      html.leaf("p", {{"class", "aside"}}, counted(accesses - kMostAccesses, "more place"));
    }
  });
}

} // namespace smemlint::report
