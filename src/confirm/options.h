#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::confirm {

struct Options {
  enum class Command : uint8_t { Findings, Rules, Help, Version };
  Command command = Command::Findings;
  std::string folder;             ///< Of reproducers.
  std::vector<std::string> rules; ///< Empty for all.
  std::string examples;           ///< The folder of the rules' folders; empty to look for it.
  std::vector<std::string> reports;
  std::string nvcc;
  std::string sanitizer;
  std::vector<std::string> nvccFlags;
  std::string compileOnlyFor; ///< An architecture; if set, nothing is run.
  std::chrono::seconds timeLimit{60};
  unsigned jobs = 1;
  bool json = false;
  bool verbose = false;
};

/// Throws std::runtime_error on bad usage.
Options parseOptions(const std::vector<std::string_view> &arguments);

std::string_view usage();

} // namespace smemlint::confirm
