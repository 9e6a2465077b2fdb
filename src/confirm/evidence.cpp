#include "confirm/evidence.h"

#include "confirm/text.h"

#include <algorithm>

namespace smemlint::confirm {
namespace {

constexpr unsigned kMaxStatementLines = 12;

std::string_view codeOf(std::string_view line) {
  return trim(line.substr(0, std::min(line.find("//"), line.find("/*"))));
}

bool endsStatement(std::string_view line) {
  const std::string_view code = codeOf(line);
  return code.ends_with(';') || code.ends_with('{') || code.ends_with('}');
}

const Frame *frameOn(const std::vector<Frame> &stack, const std::vector<LineRange> &lines) {
  for (const Frame &frame : stack) {
    for (const LineRange &range : lines) {
      if (frame.file == range.file && range.first <= frame.line && frame.line <= range.last) {
        return &frame;
      }
    }
  }
  return nullptr;
}

} // namespace

LineRange statementAt(const std::string &path, std::string_view source, unsigned line) {
  const std::vector<std::string_view> lines = splitLines(source);
  unsigned last = line;
  while (last > 0 && last < lines.size() && last - line + 1 < kMaxStatementLines &&
         !endsStatement(lines[last - 1])) {
    ++last;
  }
  return {std::string(fileName(path)), line, last};
}

bool returnsAt(std::string_view source, unsigned line) {
  const std::vector<std::string_view> lines = splitLines(source);
  const unsigned last = statementAt("", source, line).last;
  for (; line > 0 && line <= last && line <= lines.size(); ++line) {
    if (contains(codeOf(lines[line - 1]), "return")) {
      return true;
    }
  }
  return false;
}

std::optional<std::string> evidenceFrom(const Symptom &symptom, const std::vector<LineRange> &lines,
                                        Placement placement) {
  std::string places;
  size_t placed = 0;
  for (const std::vector<Frame> &stack : symptom.accesses) {
    const Frame *frame = frameOn(stack, lines);
    if (frame != nullptr) {
      ++placed;
    } else if (!stack.empty()) {
      frame = &stack.front();
    } else {
      continue;
    }
    places += (places.empty() ? " at " : " and ") + frame->file + ":" + std::to_string(frame->line);
  }
  // A log that was cut short may hold only one side of a race.
  const size_t accesses = symptom.kind == Symptom::Kind::Race ? 2 : 1;
  if ((placement == Placement::EveryAccess && placed < accesses) ||
      (placement == Placement::SomeAccess && placed == 0)) {
    return std::nullopt;
  }
  return symptom.summary + places;
}

std::string describe(const Symptom &symptom) {
  return *evidenceFrom(symptom, {}, Placement::Anywhere);
}

} // namespace smemlint::confirm
