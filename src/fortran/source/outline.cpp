#include "fortran/source/outline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace smemlint::fortran {
namespace {

using llvm::Regex;
using llvm::StringRef;

struct Statement {
  std::string text;
  Lines lines;
};

/// Leaves out the comment and the contents of strings. `quote` is that of an open string.
std::string codeOf(StringRef line, char &quote) {
  std::string code;
  for (const char next : line) {
    if (quote != 0) {
      quote = next == quote ? '\0' : quote;
    } else if (next == '"' || next == '\'') {
      quote = next;
    } else if (next == '!') {
      break;
    } else {
      code += next == '\t' ? ' ' : next;
    }
  }
  return quote != 0 && line.ends_with("&") ? code + "&" : code;
}

std::vector<Statement> statementsOf(StringRef text) {
  std::vector<Statement> statements;
  bool continued = false;
  char quote = 0;
  unsigned number = 0;
  for (StringRef line : llvm::split(text, '\n')) {
    ++number;
    line = line.trim();
    line.consume_front_insensitive("!@cuf ");
    const std::string whole = line.starts_with("#") ? "" : codeOf(line, quote);
    StringRef code = StringRef(whole).trim();
    if (code.empty() && !(continued && !line.empty() && !line.starts_with("!"))) {
      continue;
    }
    if (!continued) {
      statements.push_back({"", {number, number}});
    }
    statements.back().text += code.consume_front("&") ? "" : " ";
    continued = code.consume_back("&");
    statements.back().text += code;
    statements.back().lines.last = number;
    quote = continued ? quote : '\0';
  }
  return statements;
}

class Outliner {
public:
  void read(StringRef statement, Lines lines) {
    static const Regex kModule("^module +([[:alnum:]_]+)$", Regex::IgnoreCase);
    static const Regex kUse(
        "^(use *, *non_intrinsic *::|use *::|use |submodule *\\() *([[:alnum:]_]+)",
        Regex::IgnoreCase);
    static const Regex kLaunch("call +([[:alnum:]_]+) *<<<", Regex::IgnoreCase);
    static const Regex kInterface("^(abstract +)?interface( [^=]*| .*\\))?$", Regex::IgnoreCase);
    static const Regex kEndInterface("^end *interface", Regex::IgnoreCase);
    static const Regex kEnd("^end *((subroutine|function|program)( +[[:alnum:]_]+)?)?$",
                            Regex::IgnoreCase);
    static const Regex kProcedure("^([^:]*[ )])?(subroutine|function|program) +([[:alnum:]_]+)",
                                  Regex::IgnoreCase);
    llvm::SmallVector<StringRef, 4> parts;
    if (kInterface.match(statement)) {
      ++interfaces_;
    } else if (kEndInterface.match(statement)) {
      interfaces_ -= interfaces_ > 0 ? 1 : 0;
    } else if (kUse.match(statement, &parts)) {
      outline_.usedModules.insert(parts[2].lower());
      outline_.useStatements.push_back(lines);
    } else if (interfaces_ > 0) {
      return;
    } else if (kEnd.match(statement)) {
      endProcedure(lines.last);
    } else if (kModule.match(statement, &parts)) {
      outline_.modules.insert(parts[1].lower());
    } else if (kLaunch.match(statement, &parts)) {
      outline_.launches.push_back({parts[1].lower(), lines.first});
    } else if (kProcedure.match(statement, &parts)) {
      const bool onDevice = parts[1].contains_insensitive("attributes");
      open_.push_back({parts[3].lower(), parts[3].str(), lines,
                       onDevice && parts[1].contains_insensitive("global")});
      outline_.hasDeviceCode |= onDevice;
    }
  }

  Outline finish(std::vector<Lines> statements) && {
    while (!open_.empty()) {
      endProcedure(statements.back().last);
    }
    for (const std::string &module : outline_.modules) {
      outline_.usedModules.erase(module);
    }
    outline_.statements = std::move(statements);
    return std::move(outline_);
  }

private:
  void endProcedure(unsigned line) {
    if (!open_.empty()) {
      open_.back().lines.last = line;
      outline_.procedures.push_back(std::move(open_.back()));
      open_.pop_back();
    }
  }

  Outline outline_;
  std::vector<Outline::Procedure> open_;
  unsigned interfaces_ = 0;
};

} // namespace

Lines Outline::damagedBy(unsigned line) const {
  const auto holdsLine = [&](const Lines &lines) { return lines.contains(line); };
  if (const auto use = std::ranges::find_if(useStatements, holdsLine); use != useStatements.end()) {
    return *use;
  }
  const auto procedure = std::ranges::find_if(procedures, holdsLine, &Procedure::lines);
  if (procedure != procedures.end()) {
    return procedure->lines;
  }
  const auto statement = std::ranges::find_if(statements, holdsLine);
  return statement != statements.end() ? *statement : Lines{line, line};
}

Outline outlineOf(StringRef text) {
  Outliner outliner;
  std::vector<Lines> statements;
  for (const Statement &statement : statementsOf(text)) {
    for (const StringRef part : llvm::split(statement.text, ';')) {
      outliner.read(part.trim(), statement.lines);
    }
    statements.push_back(statement.lines);
  }
  static const Regex kInclude("^[ \t#]*include", Regex::IgnoreCase | Regex::Newline);
  Outline outline = std::move(outliner).finish(std::move(statements));
  outline.includes = kInclude.match(text);
  return outline;
}

std::string blanked(StringRef text, const std::vector<Lines> &ranges) {
  std::string result;
  unsigned number = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.ltrim().starts_with("#") ||
        llvm::none_of(ranges, [&](const Lines &lines) { return lines.contains(number); })) {
      result += line;
    }
    result += '\n';
  }
  return result;
}

} // namespace smemlint::fortran
