#include "confirm/ptx/module.h"

#include "confirm/text.h"

#include <algorithm>
#include <cctype>

namespace smemlint::confirm::ptx {
namespace {

using Kind = Statement::Kind;
constexpr size_t npos = std::string_view::npos;

bool isWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' ||
         c == '.';
}

size_t endOf(std::string_view text, std::string_view closer, size_t from) {
  const size_t at = text.find(closer, from);
  return at == npos ? text.size() : at + closer.size();
}

std::string withoutComments(std::string_view text) {
  std::string code;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//") || text.starts_with("/*")) {
      length = endOf(text, text[1] == '/' ? "\n" : "*/", 2);
      code += text[1] == '/' ? '\n' : ' ';
    } else {
      length = text.front() == '"' ? endOf(text, "\"", 1) : 1;
      code += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return code;
}

class Parser {
public:
  explicit Parser(std::string_view code) : rest_(trim(code)) {}

  Module parse() {
    Module module;
    while (!rest_.empty()) {
      module.push_back(next(/*inFunction=*/false));
      if (module.back().kind == Kind::Function) {
        module.back().body = body();
      }
    }
    return module;
  }

private:
  Statement take(Kind kind, size_t length, size_t dropped = 0) {
    Statement statement{kind, std::string(trim(rest_.substr(0, length)))};
    rest_ = trim(rest_.substr(length + dropped));
    return statement;
  }

  Statement next(bool inFunction) {
    if (rest_.front() == '{' || rest_.front() == '}') {
      return take(Kind::Brace, 1);
    }
    const size_t length = std::ranges::find_if_not(rest_, isWordCharacter) - rest_.begin();
    const std::string_view word = rest_.substr(0, length);
    if (word == ".loc" || word == ".file" || word == ".section") {
      return take(Kind::Debug, endOf(rest_, word == ".section" ? "}" : "\n", 0));
    }
    if (word == ".version" || word == ".target" || word == ".address_size") {
      return take(Kind::Directive, endOf(rest_, "\n", 0));
    }
    const size_t colon = rest_.find_first_not_of(" \t", length);
    if (colon != npos && rest_[colon] == ':' && !rest_.substr(colon).starts_with("::")) {
      return take(Kind::Label, colon, 1);
    }
    const size_t stop = rest_.find_first_of(";={");
    if (!inFunction && stop != npos && rest_[stop] == '{') {
      return take(Kind::Function, stop, 1);
    }
    return take(word.starts_with('.') ? Kind::Directive : Kind::Instruction, endOf(rest_, ";", 0));
  }

  std::vector<Statement> body() {
    std::vector<Statement> statements;
    for (size_t depth = 1; !rest_.empty();) {
      Statement statement = next(/*inFunction=*/true);
      if (statement.kind == Kind::Brace) {
        depth = statement.text == "{" ? depth + 1 : depth - 1;
      }
      if (depth == 0) {
        break;
      }
      statements.push_back(std::move(statement));
    }
    return statements;
  }

  std::string_view rest_;
};

} // namespace

Module parseModule(std::string_view text) { return Parser(withoutComments(text)).parse(); }

std::string print(const Module &module) {
  std::string text;
  for (const Statement &statement : module) {
    text += statement.text + (statement.kind == Kind::Label ? ":\n" : "\n");
    if (statement.kind == Kind::Function) {
      text += "{\n" + print(statement.body) + "}\n";
    }
  }
  return text;
}

std::vector<std::string_view> wordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), isWordCharacter);
    end = std::find_if_not(begin, text.end(), isWordCharacter);
    if (begin != end) {
      words.emplace_back(begin, end);
    }
  }
  return words;
}

std::string nameOf(const Statement &function) {
  std::string_view heading = function.text;
  // The list of results comes before the name.
  const size_t keyword = heading.find(".func");
  if (keyword != npos && trim(heading.substr(endOf(heading, ".func", 0))).starts_with('(')) {
    heading.remove_prefix(endOf(heading, ")", keyword));
  }
  for (const std::string_view word : wordsOf(heading)) {
    if (!word.starts_with('.')) {
      return std::string(word);
    }
  }
  return {};
}

bool isKernel(const Statement &function) {
  return std::ranges::count(wordsOf(function.text), ".entry") != 0;
}

} // namespace smemlint::confirm::ptx
