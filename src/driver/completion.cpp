#include "driver/help.h"
#include "driver/options.h"
#include "smemlint/checks/checks.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::driver {
namespace {

std::vector<std::string> spellings(const Option &entry) {
  std::vector<std::string> words;
  if (entry.letter != 0) {
    words.push_back({'-', entry.letter});
  }
  if (entry.name != nullptr) {
    words.push_back(std::string("--") + entry.name);
  }
  return words;
}

/// The words that an option takes, separated by spaces; empty if they are not known.
std::string choices(const Option &entry) {
  const llvm::StringRef form = entry.value != nullptr ? entry.value : "";
  if (form == "RULE" || form == "LIST") {
    return llvm::join(
        llvm::map_range(checks::rules(),
                        [](const checks::Rule &rule) { return llvm::StringRef(rule.name); }),
        " ");
  }
  return form.contains('|') ? llvm::join(llvm::split(form, '|'), " ") : "";
}

/// The help without the characters that shells treat specially inside a description.
std::string description(const Option &entry) {
  std::string text = entry.help;
  std::erase_if(text, [](char byte) { return llvm::StringRef("'[]\\").contains(byte); });
  return text;
}

std::string bashScript() {
  std::string cases;
  std::vector<std::string> words;
  for (const Option &entry : optionTable()) {
    llvm::append_range(words, spellings(entry));
    if (const std::string values = choices(entry); !values.empty()) {
      cases += "    " + llvm::join(spellings(entry), "|") + ") words='" + values + "' ;;\n";
    }
  }
  return R"(_smemlint() {
  local current=$2 previous=$3 words=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  case $previous in
)" + cases +
         "    *) [[ $current == -* ]] && words='" + llvm::join(words, " ") + R"(' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _smemlint smemlint
)";
}

std::string zshScript() {
  std::string script = "#compdef smemlint\n_arguments -S \\\n";
  for (const Option &entry : optionTable()) {
    const std::string values = choices(entry);
    for (const std::string &word : spellings(entry)) {
      script += "  '*" + word;
      if (entry.value == nullptr) {
        script += '[' + description(entry) + "]' \\\n";
      } else {
        script += (word.starts_with("--") ? "=[" : "+[") + description(entry) +
                  "]:value:" + (values.empty() ? "_files" : '(' + values + ')') + "' \\\n";
      }
    }
  }
  return script + "  '*:file:_files'\n";
}

std::string fishScript() {
  std::string script;
  for (const Option &entry : optionTable()) {
    script += "complete -c smemlint";
    if (entry.letter != 0) {
      script += std::string(" -s ") + entry.letter;
    }
    if (entry.name != nullptr) {
      script += std::string(" -l ") + entry.name;
    }
    if (entry.value != nullptr) {
      const std::string values = choices(entry);
      script += values.empty() ? " -r" : " -x -a '" + values + "'";
    }
    script += " -d '" + description(entry) + "'\n";
  }
  return script;
}

} // namespace

std::string completionScript(const std::string &shell) {
  return shell == "bash" ? bashScript() : shell == "zsh" ? zshScript() : fishScript();
}

} // namespace smemlint::driver
