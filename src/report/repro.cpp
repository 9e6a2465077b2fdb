#include "smemlint/report/repro.h"

#include "report/repro_program.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <filesystem>
#include <set>

namespace smemlint::report {
namespace {

namespace fs = std::filesystem;
namespace json = llvm::json;

std::string asUtf8(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

/// Spells paths so that the folder can move together with the sources.
class Paths {
public:
  explicit Paths(fs::path folder) : folder_(std::move(folder)) {}

  /// Relative to the folder, unless the two share nothing but the root. The file keeps its name,
  /// even if it is a link.
  [[nodiscard]] std::string spell(const fs::path &path) const {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path.parent_path(), error) / path.filename();
    if (error || topFolder(real) != topFolder(folder_)) {
      return path;
    }
    return real.lexically_relative(folder_);
  }

private:
  static fs::path topFolder(const fs::path &path) {
    const fs::path below = path.relative_path();
    return below.empty() ? below : *below.begin();
  }

  fs::path folder_;
};

/// What a unit's flags mean for a reproducer. Macros go into its text, where no quoting is needed.
struct Build {
  std::vector<std::string> macros;
  std::vector<std::string> files; ///< To include, in order.
  std::vector<std::string> includeFolders;
  std::string standard = "c++17";
};

std::string defineDirective(llvm::StringRef definition) {
  const auto [name, value] = definition.split('=');
  return ("#define " + name + " " + (definition.contains('=') ? value : "1")).str();
}

Build translateFlags(const UnitFlags &unit, const Paths &paths) {
  Build build;
  const auto resolve = [&](const std::string &path) { return fs::path(unit.directory) / path; };
  for (size_t index = 0; index < unit.flags.size(); ++index) {
    llvm::StringRef flag = unit.flags[index];
    const auto value = [&] {
      return flag.empty() && index + 1 < unit.flags.size() ? unit.flags[++index] : flag.str();
    };
    if (flag.consume_front("-I") || flag.consume_front("-isystem") ||
        flag.consume_front("-iquote") || flag.consume_front("-idirafter")) {
      build.includeFolders.push_back(paths.spell(resolve(value())));
    } else if (flag.consume_front("-include")) {
      const std::string name = value();
      build.files.push_back(
          llvm::sys::fs::exists(resolve(name).string()) ? paths.spell(resolve(name)) : name);
    } else if (flag.consume_front("-D")) {
      build.macros.push_back(defineDirective(value()));
    } else if (flag.consume_front("-U")) {
      build.macros.push_back("#undef " + value());
    } else if (flag.consume_front("-std=c++") || flag.consume_front("-std=gnu++")) {
      build.standard = flag.starts_with("2") ? "c++20" : "c++17";
    }
  }
  return build;
}

/// The lines on which a symptom counts as this finding's.
json::Array linesOf(const Finding &finding, const Paths &paths) {
  std::set<std::pair<std::string, unsigned>> lines{{finding.location.file, finding.location.line}};
  for (const RelatedPlace &place : finding.related) {
    if (place.role == RelatedPlace::Role::Access) {
      lines.emplace(place.location.file, place.location.line);
    }
  }
  for (const SourceLocation &place : finding.witness->places) {
    lines.emplace(place.file, place.line);
  }
  json::Array places;
  for (const auto &[file, line] : lines) {
    if (line != 0) {
      places.push_back(json::Object{{"file", asUtf8(paths.spell(file))}, {"line", line}});
    }
  }
  return places;
}

/// The rule whose symptom a run of the witness shows.
std::string ruleShownBy(const Finding &finding) {
  constexpr std::array kRuleOfEffect{"unguarded-size",    "shared-race",        "out-of-bounds",
                                     "misaligned-access", "uninitialized-read", "divergent-barrier",
                                     "capacity-exceeded"};
  return finding.rule == kRuleOfEffect.front()
             ? kRuleOfEffect.at(static_cast<size_t>(finding.witness->effect))
             : finding.rule;
}

json::Array triple(const Dim3 &dim) { return json::Array{dim.x, dim.y, dim.z}; }

llvm::Error writeFile(const fs::path &path, llvm::StringRef text) {
  return llvm::writeToOutput(path.string(), [&](llvm::raw_ostream &out) {
    out << text;
    return llvm::Error::success();
  });
}

class Writer {
public:
  Writer(const fs::path &folder, const std::map<std::string, UnitFlags> &units)
      : folder_(folder), paths_(folder), units_(units) {}

  llvm::Error write(const std::vector<Replay> &replays) {
    for (const auto &[finding, fixedUnit] : replays) {
      if (finding.witness && (finding.rule == "stuck-loop" || finding.witness->mayNotEnd)) {
        endless_.emplace(finding.witness->unit, finding.kernel);
      }
    }
    for (const Replay &replay : replays) {
      if (llvm::Error error = add(replay)) {
        return error;
      }
    }
    if (llvm::Error error = writeFile(folder_ / kReproRuntimeName, reproRuntime())) {
      return error;
    }
    const json::Value manifest = json::Object{{"version", 1}, {"reproducers", std::move(entries_)}};
    return writeFile(folder_ / "reproducers.json", llvm::formatv("{0:2}\n", manifest).str());
  }

private:
  [[nodiscard]] Build buildOf(const Finding &finding) const {
    const Witness &witness = *finding.witness;
    // A file that was read as part of its includer lent that its flags.
    const auto unit =
        units_.find(units_.contains(witness.unit) ? witness.unit : finding.location.file);
    Build build = unit == units_.end() ? Build{} : translateFlags(unit->second, paths_);
    build.files.push_back(paths_.spell(witness.unit));
    return build;
  }

  /// Why a finding gets no program; null if it gets one.
  [[nodiscard]] const char *obstacle(const Finding &finding) const {
    if (!finding.witness) {
      return "found in the source text alone, with no launch and fix to try";
    }
    if (endless_.contains({finding.witness->unit, finding.kernel})) {
      return "the kernel may never end, so it is not run";
    }
    if (finding.witness->symbol.empty()) {
      return "only a kernel in CUDA C++ can be replayed";
    }
    if (llvm::any_of(finding.witness->tensorMaps, [](auto &map) { return map.boxBytes == 0; })) {
      return "the size of a tensor map's box is not known, and a wrong one would never complete";
    }
    const auto unspellable = [](llvm::StringRef path) {
      return path.find_first_of("\"\r\n") != path.npos;
    };
    if (llvm::any_of(buildOf(finding).files, unspellable)) {
      return "#include cannot name a path with a quote or a line break";
    }
    return nullptr;
  }

  llvm::Error add(const Replay &replay) {
    const Finding &finding = replay.finding;
    std::error_code ignored;
    entries_.push_back(json::Object{{"rule", finding.rule},
                                    {"file", asUtf8(fs::proximate(finding.location.file, ignored))},
                                    {"line", finding.location.line},
                                    {"kernel", asUtf8(finding.kernel)},
                                    {"fingerprint", finding.fingerprint}});
    json::Object &entry = *entries_.back().getAsObject();
    if (const char *reason = obstacle(finding)) {
      entry["reason"] = reason;
      return llvm::Error::success();
    }
    Build build = buildOf(finding);
    const std::string name = llvm::formatv("{0,0+3}-{1}.cu", entries_.size(), finding.rule);
    if (replay.fixedUnit) {
      // For the headers that lie beside the unit, of which the fixed text is a copy.
      build.includeFolders.push_back(paths_.spell(fs::path(finding.witness->unit).parent_path()));
    }
    entry["program"] = name;
    entry["standard"] = build.standard;
    entry["includes"] = json::Array(llvm::map_range(build.includeFolders, asUtf8));
    entry["lines"] = linesOf(finding, paths_);
    entry["shows"] = replay.fixedUnit ? "wrong-result" : ruleShownBy(finding);
    entry["blockIndex"] = triple(finding.witness->blockIndex);
    entry["cluster"] = triple(finding.witness->cluster);
    entry["dynamicBytes"] = finding.witness->dynamicBytes;

    std::vector<std::string> directives = build.macros;
    for (const std::string &file : build.files) {
      directives.push_back("#include \"" + file + "\"");
    }
    if (replay.fixedUnit) {
      const std::string copy = name + ".fixed";
      directives.back() = "#ifdef SMEMLINT_FIXED\n#include \"" + copy + "\"\n#else\n" +
                          directives.back() + "\n#endif";
      if (llvm::Error error = writeFile(folder_ / copy, *replay.fixedUnit)) {
        return error;
      }
    }
    return writeFile(folder_ / name, reproProgram(finding, directives));
  }

  fs::path folder_;
  Paths paths_;
  const std::map<std::string, UnitFlags> &units_;
  /// Kernels that a run may never leave, each after its unit.
  std::set<std::pair<std::string, std::string>> endless_;
  json::Array entries_;
};

} // namespace

llvm::Error writeReproducers(const std::string &folder, const std::vector<Replay> &replays,
                             const std::map<std::string, UnitFlags> &units) {
  std::error_code error;
  fs::create_directories(folder, error);
  const fs::path real = error ? fs::path() : fs::canonical(folder, error);
  if (error) {
    return llvm::createStringError("cannot create " + folder + ": " + error.message());
  }
  return Writer(real, units).write(replays);
}

} // namespace smemlint::report
