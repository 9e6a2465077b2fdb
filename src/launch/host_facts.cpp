#include "smemlint/launch/host_facts.h"

namespace smemlint::launch {

HostFacts collectHostFacts(clang::ASTContext &, unsigned, const std::vector<ExternalCall> &) {
  return {};
}

} // namespace smemlint::launch
