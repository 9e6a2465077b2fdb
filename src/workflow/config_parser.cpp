// Reads .smemlint.yaml into a Config.

#include "smemlint/workflow/config.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <algorithm>

namespace smemlint::workflow {
namespace {

using llvm::StringRef;
using llvm::Twine;
using llvm::yaml::Node;

constexpr size_t kMaxConfigMiB = 16;
constexpr uint64_t kMaxBlockThreads = 1024;

/// "did you mean 'x'?", for the closest of `valid`.
std::string suggestion(StringRef name, const std::vector<std::string> &valid) {
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string &other) { return name.edit_distance(other); });
  return nearest == valid.end() ? "" : "; did you mean '" + *nearest + "'?";
}

class ConfigParser {
public:
  ConfigParser(StringRef text, StringRef path, const std::vector<std::string> &rules)
      : text_(text), path_(path), rules_(rules) {
    sources_.setDiagHandler(keepFirstError, this);
  }

  llvm::Expected<Config> parse() {
    Config config;
    config.directory = config.excluded.directory = llvm::sys::path::parent_path(path_).str();
    llvm::yaml::Stream stream(llvm::MemoryBufferRef(text_, path_), sources_);
    auto document = stream.begin();
    readRoot(document->getRoot(), config);
    if (error_.empty() && ++document != stream.end()) {
      fail(document->getRoot(), "expected one YAML document");
    }
    if (stream.failed()) {
      fail(nullptr, {});
    }
    if (!error_.empty()) {
      return llvm::createStringError(error_);
    }
    return config;
  }

private:
  static void keepFirstError(const llvm::SMDiagnostic &diagnostic, void *context) {
    auto &self = *static_cast<ConfigParser *>(context);
    if (self.error_.empty()) {
      self.error_ =
          (self.path_ + ":" + Twine(diagnostic.getLineNo()) + ": " + diagnostic.getMessage()).str();
    }
  }

  /// A null node is a syntax error, which LLVM does not always report.
  void fail(const Node *node, const Twine &message) {
    if (node != nullptr) {
      const llvm::SMLoc place = llvm::isa<llvm::yaml::NullNode>(node) && lastKey_.isValid()
                                    ? lastKey_
                                    : node->getSourceRange().Start;
      sources_.PrintMessage(place, llvm::SourceMgr::DK_Error, message);
    } else if (error_.empty()) {
      error_ = (path_ + ": not valid YAML").str();
    }
  }

  std::string scalar(Node *node) {
    if (auto *plain = llvm::dyn_cast_or_null<llvm::yaml::ScalarNode>(node)) {
      llvm::SmallString<64> storage;
      return plain->getValue(storage).str();
    }
    if (auto *block = llvm::dyn_cast_or_null<llvm::yaml::BlockScalarNode>(node)) {
      return block->getValue().str();
    }
    fail(node, llvm::isa_and_nonnull<llvm::yaml::AliasNode>(node)
                   ? "a value that starts with '*' needs quotes"
                   : "expected a single value");
    return {};
  }

  template <typename Integer> Integer integer(Node *node) {
    const std::string text = scalar(node);
    Integer value = 0;
    if (StringRef(text).getAsInteger(0, value)) {
      fail(node, Twine("expected ") + (std::is_signed_v<Integer> ? "an" : "a non-negative") +
                     " integer, not '" + text + "'");
    }
    return value;
  }

  /// A lone value stands for a list of one. Every loop ends at the first error: to step
  /// past a value that was not read, LLVM would recurse into it, however deeply it nests.
  void eachItem(Node *node, llvm::function_ref<void(Node *)> read) {
    if (auto *list = llvm::dyn_cast_or_null<llvm::yaml::SequenceNode>(node)) {
      for (Node &item : *list) {
        read(&item);
        if (!error_.empty()) {
          return;
        }
      }
    } else if (node != nullptr && !llvm::isa<llvm::yaml::NullNode>(node)) {
      read(node);
    }
  }

  /// Any key is allowed if `valid` is empty.
  void eachEntry(Node *node, StringRef kind, const std::vector<std::string> &valid,
                 llvm::function_ref<void(const std::string &, Node *)> read) {
    auto *mapping = llvm::dyn_cast_or_null<llvm::yaml::MappingNode>(node);
    if (mapping == nullptr) {
      if (!llvm::isa_and_nonnull<llvm::yaml::NullNode>(node)) {
        fail(node, "expected '" + kind + ": value' pairs");
      }
      return;
    }
    llvm::StringSet<> seen;
    for (llvm::yaml::KeyValueNode &entry : *mapping) {
      Node *keyNode = entry.getKey();
      const std::string key = scalar(keyNode);
      if (!valid.empty() && !llvm::is_contained(valid, key)) {
        fail(keyNode, "unknown " + kind + " '" + key + "'" + suggestion(key, valid));
      } else if (!seen.insert(key).second) {
        fail(keyNode, "'" + key + "' is given twice");
      }
      if (error_.empty() && keyNode != nullptr) {
        lastKey_ = keyNode->getSourceRange().Start;
        read(key, entry.getValue());
      }
      if (!error_.empty()) {
        return;
      }
    }
  }

  std::string glob(Node *node) {
    std::string text = scalar(node);
    if (auto pattern = llvm::GlobPattern::create(text); !pattern) {
      fail(node, "bad pattern '" + text + "': " + llvm::toString(pattern.takeError()));
    }
    return text;
  }

  void readRoot(Node *root, Config &config) {
    eachEntry(root, "key", {"checks", "severities", "exclude", "flags", "kernels"},
              [&](const std::string &key, Node *value) {
                if (key == "severities") {
                  readSeverities(value, config);
                  return;
                }
                eachItem(value, [&](Node *item) { readListItem(key, item, config); });
              });
  }

  void readListItem(const std::string &key, Node *item, Config &config) {
    if (key == "checks") {
      readChecks(item, config);
    } else if (key == "exclude") {
      config.excluded.globs.push_back(glob(item));
    } else if (key == "flags") {
      config.flags.push_back(scalar(item));
    } else {
      config.kernels.push_back(kernel(item));
    }
  }

  void readChecks(Node *node, Config &config) {
    const std::string text = scalar(node);
    llvm::SmallVector<StringRef> entries;
    llvm::SplitString(text, entries, ", \t\r\n");
    for (const StringRef entry : entries) {
      const StringRef name = entry.starts_with('-') ? entry.drop_front() : entry;
      auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(name));
      if (!pattern || llvm::none_of(rules_, [&](StringRef rule) { return pattern->match(rule); })) {
        fail(node, "unknown rule '" + name + "'" + suggestion(name, rules_));
      }
      config.checks += (config.checks.empty() ? "" : ",") + entry.str();
    }
  }

  void readSeverities(Node *node, Config &config) {
    eachEntry(node, "rule", rules_, [&](const std::string &rule, Node *value) {
      const std::vector<std::string> names{"note", "warning", "error"}; // In Severity's order.
      const std::string name = scalar(value);
      const auto found = std::ranges::find(names, name);
      if (found == names.end()) {
        fail(value, "unknown severity '" + name + "'" + suggestion(name, names));
        return;
      }
      config.severities[rule] = static_cast<Severity>(found - names.begin());
    });
  }

  Dim3 block(Node *node) {
    std::vector<uint16_t> extents;
    eachItem(node, [&](Node *item) { extents.push_back(integer<uint16_t>(item)); });
    const bool fits = !extents.empty() && extents.size() <= 3;
    extents.resize(3, 1);
    const Dim3 shape{extents[0], extents[1], extents[2]};
    if (!fits || shape.volume() == 0 || shape.volume() > kMaxBlockThreads) {
      fail(node, "a block has one to three extents and 1 to 1024 threads");
    }
    return shape;
  }

  KernelConfig kernel(Node *node) {
    KernelConfig kernel;
    eachEntry(node, "key",
              {"name", "block", "dynamic-bytes", "templates", "arguments", "box-bytes"},
              [&](const std::string &key, Node *value) { readKernelKey(key, value, kernel); });
    if (kernel.name.empty()) {
      fail(node, "a kernel needs a 'name'");
    } else if (!kernel.templateArguments.empty() &&
               kernel.name.find_first_of("*?[<") != std::string::npos) {
      fail(node, "'templates' needs the template's plain name, not '" + kernel.name + "'");
    }
    return kernel;
  }

  void readKernelKey(const std::string &key, Node *value, KernelConfig &kernel) {
    if (key == "name") {
      kernel.name = glob(value);
    } else if (key == "block") {
      kernel.block = block(value);
    } else if (key == "dynamic-bytes") {
      kernel.dynamicBytes = integer<uint32_t>(value);
    } else if (key == "templates") {
      eachItem(value, [&](Node *item) { kernel.templateArguments.push_back(scalar(item)); });
    } else if (key == "box-bytes") {
      eachEntry(value, "tensor map", {}, [&](const std::string &path, Node *number) {
        kernel.boxBytes[path] = integer<uint32_t>(number);
      });
    } else {
      eachEntry(value, "parameter", {}, [&](const std::string &name, Node *number) {
        kernel.arguments[name] = integer<int64_t>(number);
      });
    }
  }

  StringRef text_;
  StringRef path_;
  const std::vector<std::string> &rules_;
  llvm::SourceMgr sources_;
  llvm::SMLoc lastKey_; ///< Where to report a value that is missing.
  std::string error_;
};

} // namespace

llvm::Expected<Config> parseConfig(StringRef text, StringRef path,
                                   const std::vector<std::string> &rules) {
  if (text.size() > kMaxConfigMiB << 20U) {
    return llvm::createStringError(path + ": a configuration file is limited to " +
                                   Twine(kMaxConfigMiB) + " MiB");
  }
  if (text.contains('\0')) {
    return llvm::createStringError(path + ": not UTF-8 text");
  }
  const std::string terminated = text.str(); // The scanner may look one byte past the end.
  return ConfigParser(terminated, path, rules).parse();
}

} // namespace smemlint::workflow
