#include "confirm/manifest.h"

#include "confirm/json_depth.h"
#include "confirm/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

namespace smemlint::confirm {
namespace {

using nlohmann::json;

constexpr int kManifestVersion = 1;

/// For values that reach nvcc's command line or a generated `#include`.
std::string plainWord(const json &entry, const std::string &key) {
  std::string word = entry.at(key);
  const bool plain = std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.' || c == '_';
  });
  if (word.empty() || !plain) {
    throw std::runtime_error("'" + word + "' is not a valid " + key);
  }
  return word;
}

std::string pathIn(const std::string &folder) { return folder + "/reproducers.json"; }

std::string resolve(const std::string &folder, const std::string &path) {
  return path.starts_with('/') ? path : folder + "/" + path;
}

Source readSource(const json &entry, const std::string &folder) {
  // The user's host code comes along, but is never called: what it lacks does not matter.
  Source source{folder,
                plainWord(entry, "program"),
                {},
                {"-std=" + plainWord(entry, "standard"), "--expt-relaxed-constexpr",
                 "--extended-lambda", "-Xlinker=--unresolved-symbols=ignore-in-object-files",
                 "-Xcompiler=-fno-pie,-no-pie"}};
  for (const json &include : entry.at("includes")) {
    source.includeFolders.push_back(resolve(folder, include));
  }
  if (entry.contains("blockIndex")) {
    source.block = {entry.at("blockIndex"), entry.at("cluster"), entry.at("dynamicBytes")};
  }
  return source;
}

Reproducer readReproducer(const json &entry, const std::string &folder) {
  Reproducer reproducer;
  reproducer.subject = {entry.at("rule"), entry.at("file"), entry.at("line"), entry.at("kernel"),
                        entry.at("fingerprint")};
  if (!entry.contains("program")) {
    reproducer.reason = entry.at("reason");
    return reproducer;
  }
  reproducer.source = readSource(entry, folder);
  reproducer.shows = entry.value("shows", reproducer.subject.rule);
  for (const json &place : entry.at("lines")) {
    reproducer.lines.push_back({resolve(folder, place.at("file")), place.at("line")});
  }
  return reproducer;
}

} // namespace

std::vector<Reproducer> parseManifest(const std::string &text, const std::string &folder) {
  try {
    const json manifest = json::parse(text, refuseDeepNesting);
    if (manifest.at("version") != kManifestVersion) {
      throw std::runtime_error("version " + manifest.at("version").dump() + " is not supported");
    }
    std::vector<Reproducer> reproducers;
    for (const json &entry : manifest.at("reproducers").get_ref<const json::array_t &>()) {
      reproducers.push_back(readReproducer(entry, folder));
    }
    return reproducers;
  } catch (const std::exception &error) {
    throw std::runtime_error(pathIn(folder) +
                             " is not as `smemlint --emit-repro` writes it: " + error.what());
  }
}

std::vector<Reproducer> readManifest(const std::string &folder) {
  return parseManifest(readFile(pathIn(folder)), folder);
}

} // namespace smemlint::confirm
