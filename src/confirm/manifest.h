#pragma once

#include "confirm/program.h"
#include "confirm/verdict.h"

#include <string>
#include <vector>

namespace smemlint::confirm {

struct Reproducer {
  struct Line {
    std::string path;
    unsigned number = 0;
  };
  Subject subject;
  Source source;      ///< Has no name if there is no program.
  std::string reason; ///< Why there is none.
  std::string shows;  ///< The rule whose symptom to look for.
  std::vector<Line> lines;
};

/// Reads what `smemlint --emit-repro` wrote. Throws std::runtime_error.
std::vector<Reproducer> readManifest(const std::string &folder);
std::vector<Reproducer> parseManifest(const std::string &text, const std::string &folder);

} // namespace smemlint::confirm
