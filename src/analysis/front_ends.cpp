#include "analysis/front_ends.h"

#include "smemlint/fortran/parse.h"
#include "smemlint/modules/parse.h"

namespace smemlint::analysis {

frontend::ParsedUnit runFrontEnd(const frontend::ParseRequest &request,
                                 llvm::LLVMContext &context) {
  switch (request.command.kind) {
  case frontend::InputKind::Fortran:
    return fortran::parse(request, context);
  case frontend::InputKind::Module:
    return modules::parse(request, context);
  case frontend::InputKind::Cuda:
    break;
  }
  return frontend::parse(request, context);
}

} // namespace smemlint::analysis
