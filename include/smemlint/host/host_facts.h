#pragma once

#include "smemlint/symbolic/launch.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

namespace smemlint::host {

using namespace symbolic;

/// A call to a function that another file defines.
struct ExternalCall {
  struct Value {
    uint32_t parameter = 0;
    uint32_t offset = 0;
    int64_t value = 0;

    SMEMLINT_FIELDS(parameter, offset, value)
  };
  std::string symbol;
  SourceLocation location;
  std::vector<Value> values; ///< The scalars among its arguments that are known.

  SMEMLINT_FIELDS(symbol, location, values)
};

struct HostFacts {
  std::map<std::string, std::vector<Launch>> launches; ///< By the kernel's device-side symbol.
  std::vector<ExternalCall> externalCalls;
  /// Functions that other files can call, and whose launches depend on their parameters.
  std::vector<std::string> openWrappers;
};

/// Follows the host code of a translation unit to its launches. `architecture` is 90 for sm_90.
HostFacts collectHostFacts(clang::ASTContext &context, unsigned architecture,
                           const std::vector<ExternalCall> &callsFromOtherFiles);

} // namespace smemlint::host
