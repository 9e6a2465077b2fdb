#include "frontend/flags.h"

#include "frontend/nvcc_options.h"
#include "frontend/paths.h"

#include <clang/Basic/OffloadArch.h>
#include <clang/Options/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/StringSaver.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;
using Arguments = llvm::ArrayRef<std::string>;

constexpr unsigned kMaxNesting = 16;
constexpr size_t kMaxArguments = 1'000'000;

/// Splits one of nvcc's lists at the commas that are neither quoted nor escaped.
std::vector<std::string> splitList(StringRef list) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (size_t at = 0; at < list.size(); ++at) {
    if (list.substr(at).starts_with("\\,")) {
      items.back() += list[++at];
    } else if (list[at] == ',' && !quoted) {
      items.emplace_back();
    } else {
      quoted ^= list[at] == '"';
      items.back() += list[at];
    }
  }
  llvm::erase(items, "");
  return items;
}

bool isMacroName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
}

/// As in `-t0`.
bool isThreadCount(StringRef word) {
  return word.consume_front("-t") && llvm::all_of(word, llvm::isDigit);
}

/// `A=1,B` is two macros, as nvcc has it, but `A=f(1,2)` can only be meant as one.
std::vector<std::string> splitMacros(StringRef list) {
  std::vector<std::string> macros;
  for (std::string &item : splitList(list)) {
    if (macros.empty() || (isMacroName(StringRef(item).split('=').first) &&
                           llvm::count(macros.back(), '(') == llvm::count(macros.back(), ')'))) {
      macros.push_back(std::move(item));
    } else {
      macros.back() += "," + item;
    }
  }
  return macros;
}

/// Orders sm_90 before sm_100, and that before sm_100f and sm_100a.
std::pair<unsigned, int> age(StringRef architecture) {
  return {architectureNumber(architecture),
          architecture.ends_with("a") ? 2 : static_cast<int>(architecture.ends_with("f"))};
}

bool isOlder(StringRef left, StringRef right) { return age(left) < age(right); }

class Translator {
public:
  explicit Translator(const std::string &directory) : directory_(directory) {}

  llvm::Error read(Arguments arguments, Syntax syntax) {
    argumentsRead_ += arguments.size();
    if (++nesting_ > kMaxNesting || argumentsRead_ > kMaxArguments) {
      return llvm::createStringError("response files include each other without end");
    }
    while (!arguments.empty()) {
      if (llvm::Error error = readNext(arguments, syntax)) {
        return error;
      }
    }
    --nesting_;
    return llvm::Error::success();
  }

  Flags finish() {
    // Most of these are unknown to Clang's driver, and none of those changes the meaning.
    const std::vector<std::string> unknown = flags_.unknown;
    llvm::consumeError(read(std::exchange(frontendArguments_, {}), Syntax::Gcc));
    flags_.unknown = unknown;
    addTargets(architectures_, codes_);
    for (const std::string &name : llvm::make_first_range(flags_.targets)) {
      flags_.architecture = std::max(flags_.architecture, name, isOlder);
    }
    return std::move(flags_);
  }

private:
  using Names = std::vector<std::string>;

  static llvm::Error missingValue(StringRef option) {
    return llvm::createStringError("compiler flag '" + option + "' needs a value");
  }

  llvm::Error readNext(Arguments &arguments, Syntax syntax) {
    const StringRef word = arguments.front();
    if (!word.starts_with("-") || word == "-" || word == "--") {
      arguments = arguments.drop_front();
      return word.starts_with("@") ? readFile(word.drop_front(), syntax) : llvm::Error::success();
    }
    if (syntax == Syntax::Gcc) {
      return readGccOption(arguments);
    }
    auto [name, value] = word.split('=');
    const NvccOption *option = findNvccOption(name);
    if (option == nullptr && (StringRef("DIU").contains(word[1]) || isThreadCount(word))) {
      name = word.take_front(2);
      value = word.drop_front(2);
      option = findNvccOption(name);
    }
    if (option == nullptr) {
      return readGccOption(arguments);
    }
    arguments = arguments.drop_front();
    const bool lacksWord = option->kind == NvccOption::Kind::IgnoredWithWord &&
                           (arguments.empty() || arguments.front().starts_with('-'));
    if (option->takesValue() && name == word && !lacksWord) {
      if (arguments.empty()) {
        return missingValue(word);
      }
      value = arguments.consume_front();
    }
    return apply(*option, value);
  }

  llvm::Error apply(const NvccOption &option, StringRef value) {
    using Kind = NvccOption::Kind;
    switch (option.kind) {
    case Kind::Ignored:
    case Kind::IgnoredWithValue:
    case Kind::IgnoredWithWord:
      break;
    case Kind::Defines:
    case Kind::Relocatable:
      if (value != "false") {
        flags_.clang.push_back(("-D" + option.clang).str());
      }
      break;
    case Kind::Macros:
      for (const std::string &macro : splitMacros(value)) {
        flags_.clang.push_back(option.clang.str() + macro);
      }
      break;
    case Kind::Paths:
      for (const std::string &path : splitList(value)) {
        addPath(option.clang, StringRef(path).trim('"'));
      }
      break;
    case Kind::Joined:
      flags_.clang.push_back((option.clang + value).str());
      break;
    case Kind::Language:
      setLanguage(value);
      break;
    case Kind::Architectures:
      return readArchitectures(value, architectures_);
    case Kind::Codes:
      return readArchitectures(value, codes_);
    case Kind::Pairs:
      return addPair(value);
    case Kind::HostOptions:
      return readHostOptions(value);
    case Kind::OptionsFiles:
      for (const std::string &path : splitList(value)) {
        if (llvm::Error error = readFile(path, Syntax::Nvcc)) {
          return error;
        }
      }
      break;
    }
    return llvm::Error::success();
  }

  /// Clang's own table knows how many values each option takes.
  llvm::Error readGccOption(Arguments &arguments) {
    constexpr size_t kLongestOption = 4;
    llvm::SmallVector<const char *> words;
    for (const std::string &word : arguments.take_front(kLongestOption)) {
      words.push_back(word.c_str());
    }
    const llvm::opt::InputArgList list(words.begin(), words.end());
    unsigned used = 0;
    const std::unique_ptr<llvm::opt::Arg> option = clang::getDriverOptTable().ParseOneArg(
        list, used, llvm::opt::Visibility(clang::options::ClangOption));
    if (!option) {
      return missingValue(arguments.front());
    }
    arguments = arguments.drop_front(used);
    return apply(*option, list);
  }

  llvm::Error apply(const llvm::opt::Arg &option, const llvm::opt::ArgList &list) {
    using namespace clang::options;
    const std::string spelling = option.getOption().getPrefixedName().str();
    const Names values(option.getValues().begin(), option.getValues().end());
    switch (option.getOption().getID()) {
    case OPT_I:
    case OPT_idirafter:
    case OPT_imacros:
    case OPT_include:
    case OPT_iquote:
    case OPT_isystem:
      addPath(spelling, option.getValue());
      break;
    case OPT__sysroot_EQ:
    case OPT_gcc_install_dir_EQ:
    case OPT_gcc_toolchain:
      flags_.clang.push_back(spelling + absolutePath(option.getValue(), directory_));
      break;
    case OPT_D:
    case OPT_U:
    case OPT_fconstexpr_depth_EQ:
    case OPT_fconstexpr_steps_EQ:
    case OPT_fpack_struct_EQ:
    case OPT_ftemplate_depth_EQ:
    case OPT_std_EQ:
    case OPT_stdlib_EQ:
      flags_.clang.push_back(spelling + option.getValue());
      break;
    case OPT_fchar8__t:
    case OPT_fms_extensions:
    case OPT_fno_char8__t:
    case OPT_fshort_enums:
    case OPT_fshort_wchar:
    case OPT_fsigned_char:
    case OPT_funsigned_char:
    case OPT_fwrapv:
      flags_.clang.push_back(spelling);
      break;
    case OPT_x:
      setLanguage(option.getValue());
      break;
    case OPT_offload_arch_EQ:
      return readArchitectures(llvm::join(values, ","), architectures_);
    case OPT_Wp_COMMA:
    case OPT_Xarch_device:
      return read(values, Syntax::Gcc);
    case OPT_Xclang:
    case OPT_Xpreprocessor:
      llvm::append_range(frontendArguments_, values);
      break;
    case OPT_UNKNOWN:
      // GCC has many options for code generation that Clang has not.
      if (const std::string word = option.getAsString(list); !StringRef("fmW").contains(word[1])) {
        flags_.unknown.push_back(word);
      }
      break;
    default:
      break;
    }
    return llvm::Error::success();
  }

  llvm::Error readHostOptions(StringRef list) {
    return read(splitCommandLine(llvm::join(splitList(list.trim('"')), " ")), Syntax::Gcc);
  }

  llvm::Error readFile(StringRef name, Syntax syntax) {
    const std::string path = absolutePath(name, directory_);
    if (name.ends_with(".modmap") && !llvm::sys::fs::exists(path)) {
      flags_.missingModuleMaps.push_back(path);
      return llvm::Error::success();
    }
    if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path)) {
      return llvm::createStringError("the response file '" + path + "' is not a regular file");
    }
    const auto text = llvm::MemoryBuffer::getFile(path);
    if (!text) {
      return llvm::createStringError("cannot read the response file '" + path +
                                     "': " + text.getError().message());
    }
    return read(splitCommandLine((*text)->getBuffer()), syntax);
  }

  void addPath(StringRef flag, StringRef path) {
    const std::string absolute = absolutePath(path, directory_);
    // A header that is not in the working directory is searched for as any other.
    const bool isSearched =
        (flag == "-include" || flag == "-imacros") && !llvm::sys::fs::exists(absolute);
    flags_.clang.insert(flags_.clang.end(), {flag.str(), isSearched ? path.str() : absolute});
  }

  void setLanguage(StringRef name) {
    flags_.language = name == "cu" || name == "cuda" ? Flags::Language::Cuda
                      : name == "hip"                ? Flags::Language::Hip
                                                     : Flags::Language::Other;
  }

  /// Reads `sm_80,sm_90` or `[sm_80,compute_80]`.
  llvm::Error readArchitectures(StringRef list, Names &names) {
    for (const StringRef item : llvm::split(list, ',')) {
      const StringRef name = item.substr(item.find('=') + 1).trim("\\\"'[] ");
      if (name.starts_with("gfx") || name.starts_with("amdgcn")) {
        flags_.amdTarget = name;
      } else if (!name.empty() && name != "native" && name != "all" && name != "all-major") {
        if (llvm::Error error = parseArchitecture(name).moveInto(names.emplace_back())) {
          return error;
        }
      }
    }
    return llvm::Error::success();
  }

  /// Reads `arch=compute_80,code=[sm_80,sm_86]`, in either order.
  llvm::Error addPair(StringRef pair) {
    Names architectures;
    Names codes;
    for (const StringRef item : llvm::split(pair, ',')) {
      if (llvm::Error error =
              readArchitectures(item, item.contains("arch=") ? architectures : codes)) {
        return error;
      }
    }
    addTargets(architectures, codes);
    return llvm::Error::success();
  }

  void addTargets(const Names &architectures, const Names &codes) {
    for (const std::string &code : codes.empty() ? architectures : codes) {
      const std::string &source =
          codes.empty() || architectures.empty() ? code : architectures.back();
      flags_.targets[code] = std::max(flags_.targets[code], source, isOlder);
    }
  }

  Flags flags_;
  Names architectures_;
  Names codes_;
  Names frontendArguments_; ///< From `-Xclang`, which hands on one word at a time.
  const std::string &directory_;
  unsigned nesting_ = 0;
  size_t argumentsRead_ = 0;
};

} // namespace

llvm::Expected<Flags> translateFlags(Arguments arguments, const std::string &directory,
                                     Syntax syntax) {
  Translator translator(directory);
  if (llvm::Error error = translator.read(arguments, syntax)) {
    return error;
  }
  return translator.finish();
}

std::vector<std::string> withNvccEnvironment(Arguments arguments, Arguments assignments) {
  const auto wordsOf = [&](StringRef variable) {
    std::string text = llvm::sys::Process::GetEnv(variable).value_or("");
    for (const StringRef assignment : assignments) {
      if (const auto [name, value] = assignment.split('='); name == variable) {
        text = value;
      }
    }
    return splitCommandLine(text);
  };
  std::vector<std::string> words = wordsOf("NVCC_PREPEND_FLAGS");
  llvm::append_range(words, arguments);
  llvm::append_range(words, wordsOf("NVCC_APPEND_FLAGS"));
  return words;
}

std::vector<std::string> splitCommandLine(StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<std::string> parseArchitecture(StringRef name) {
  StringRef version = name;
  for (const StringRef prefix : {"sm_", "compute_", "lto_"}) {
    version.consume_front(prefix);
  }
  const std::string architecture = "sm_" + version.str();
  // Clang knows no families, such as sm_100f, but each has an architecture of its number.
  const std::string known =
      version.ends_with("f") ? "sm_" + version.drop_back().str() + "a" : architecture;
  if (!clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(known))) {
    return llvm::createStringError("unknown GPU architecture '" + name +
                                   "'; write it as sm_80 or sm_90a");
  }
  return architecture;
}

unsigned architectureNumber(StringRef architecture) {
  unsigned number = 0;
  architecture.drop_until(llvm::isDigit).take_while(llvm::isDigit).getAsInteger(10, number);
  return number;
}

} // namespace smemlint::frontend
