#include "analysis/front_ends.h"

namespace smemlint::analysis {

frontend::ParsedUnit runFrontEnd(const frontend::ParseRequest &request,
                                 llvm::LLVMContext &context) {
  if (request.command.kind == frontend::InputKind::Cuda) {
    return frontend::parse(request, context);
  }
  return {.errors = {{{request.command.file}, "no front end reads such a file", /*fatal=*/true}}};
}

} // namespace smemlint::analysis
