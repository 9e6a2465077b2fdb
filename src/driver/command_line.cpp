#include "driver/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <getopt.h>

namespace smemlint::driver {
namespace {

/// What getopt_long returns for a word that is no option, and for a missing value.
constexpr int kPath = 1;
constexpr int kMissingValue = ':';
constexpr int kFirstLongCode = 256;

int codeOf(const Option &entry) {
  return entry.letter != 0 ? entry.letter
                           : kFirstLongCode + static_cast<int>(&entry - optionTable().data());
}

const Option *optionWithCode(int code) {
  const Option *found =
      llvm::find_if(optionTable(), [&](const Option &entry) { return codeOf(entry) == code; });
  return found == optionTable().end() ? nullptr : found;
}

std::string spell(const Option &entry) {
  return entry.name != nullptr ? std::string("--") + entry.name : std::string{'-', entry.letter};
}

/// optionTable() as getopt_long wants it.
struct GetoptTables {
  std::string letters = "-:";
  std::vector<option> words;

  GetoptTables() {
    for (const Option &entry : optionTable()) {
      const bool takesValue = entry.value != nullptr;
      if (entry.letter != 0) {
        letters += entry.letter + std::string(takesValue ? ":" : "");
      }
      if (entry.name != nullptr) {
        words.push_back(
            {entry.name, takesValue ? required_argument : no_argument, nullptr, codeOf(entry)});
      }
    }
    words.push_back({});
  }
};

llvm::Error unknownOption(llvm::StringRef word) {
  const llvm::StringRef name = word.split('=').first.ltrim('-');
  const auto distance = [&](const Option &entry) {
    return entry.name != nullptr ? name.edit_distance(entry.name) : UINT_MAX;
  };
  const Option &nearest =
      *std::ranges::min_element(optionTable().begin(), optionTable().end(), {}, distance);
  const std::string hint = distance(nearest) <= name.size() / 3
                               ? "did you mean '" + spell(nearest) + "'?"
                               : "compiler flags go after '--' (--help lists the options)";
  return llvm::createStringError("unknown option '" + word + "'; " + hint);
}

llvm::Error rejection(int code, llvm::StringRef word) {
  const Option *entry = optionWithCode(optopt);
  if (entry == nullptr) {
    return unknownOption(word);
  }
  return llvm::createStringError(
      spell(*entry) +
      (code == kMissingValue ? std::string(" needs a value: ") + entry->value : " takes no value"));
}

llvm::Error applyOption(const Option &entry, const std::string &value, Options &options) {
  const llvm::StringRef form = entry.value != nullptr ? entry.value : "";
  const bool wrongForm = form.contains('|') ? !llvm::is_contained(llvm::split(form, '|'), value)
                                            : !form.empty() && value.empty();
  if (const char *expected = wrongForm ? entry.value : entry.apply(options, value)) {
    return llvm::createStringError("bad value '" + value + "' for " + spell(entry) + ": expected " +
                                   expected);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Options> parseCommandLine(int argc, char **argv) {
  const GetoptTables tables;
  Options options;
  optind = 0;
  for (;;) {
    const int word = std::max(optind, 1);
    const int code = getopt_long(argc, argv, tables.letters.c_str(), tables.words.data(), nullptr);
    if (code == -1) {
      break;
    }
    if (code == kPath) {
      options.inputs.paths.emplace_back(optarg);
      continue;
    }
    const Option *entry = optionWithCode(code);
    if (llvm::Error error = entry != nullptr
                                ? applyOption(*entry, optarg != nullptr ? optarg : "", options)
                                : rejection(code, argv[word])) {
      return error;
    }
  }
  options.inputs.extraFlags.assign(argv + optind, argv + argc);
  if (options.reproLaunches && options.reproFolder.empty()) {
    return llvm::createStringError("--repro-launches needs --emit-repro");
  }
  return options;
}

} // namespace smemlint::driver
