#pragma once

#include "smemlint/report/kernel_report.h"
#include "smemlint/search/lessons.h"
#include "smemlint/search/scenarios.h"
#include "smemlint/verdict/observation.h"
#include "smemlint/verdict/siblings.h"

namespace smemlint::verdict {

struct Options {
  std::string architecture = "sm_90";
  bool warpAccesses = false;
  bool proofs = true;
  bool controls = false;  ///< The launches are to be replayed on a GPU.
  unsigned effort = 1;    ///< Multiplies every budget.
  unsigned instances = 1; ///< Of this kernel's template.
};

/// What the instances of a template learn from each other.
struct Experience {
  search::Lessons lessons;
  Siblings siblings;
};

struct Verdict {
  std::vector<Observation> observations;
  KernelReport report; ///< All but its name and its place.
};

/// Runs a kernel under its launches, tries to prove it, and decides what each event means.
Verdict judge(const program::Program &program, const search::Scenarios &scenarios,
              const Options &options, Experience &experience);

} // namespace smemlint::verdict
