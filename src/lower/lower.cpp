#include "smemlint/lower/lower.h"

#include "lower/calls.h"
#include "lower/copies.h"
#include "lower/indirect_calls.h"
#include "lower/inliner.h"
#include "lower/intrinsics/expand.h"
#include "lower/passes.h"
#include "lower/translate.h"
#include "smemlint/program/print.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cstdlib>

namespace smemlint::lower {

using namespace program;
namespace {

/// The name with its scopes and template arguments, but no parameters.
std::string sourceName(const std::string &symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) {
    return symbol;
  }
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), &std::free);
  return name != nullptr ? name.get() : symbol;
}

/// Reads an attribute of the form "x[,y[,z]]".
std::optional<Dim3> shapeAttribute(const llvm::Function &kernel, llvm::StringRef name) {
  llvm::StringRef text = kernel.getFnAttribute(name).getValueAsString();
  if (text.empty()) {
    return std::nullopt;
  }
  Dim3 shape;
  for (uint32_t *extent : {&shape.x, &shape.y, &shape.z}) {
    text.consumeInteger(10, *extent);
    text.consume_front(",");
  }
  return shape.volume() != 0 ? std::optional(shape) : std::nullopt;
}

Program describe(const llvm::Function &kernel, SourceIndex &sources) {
  Program program;
  program.symbol = kernel.getName().str();
  program.name = sourceName(program.symbol);
  if (const llvm::DISubprogram *function = kernel.getSubprogram()) {
    program.location = sources.locate(function->getFile(), function->getLine());
  }
  if (const std::optional<Dim3> limit = shapeAttribute(kernel, "nvvm.maxntid")) {
    program.maxThreads = limit->volume();
  }
  program.language = sources.facts().language;
  program.clusterDims = shapeAttribute(kernel, "nvvm.cluster_dim");
  return program;
}

const llvm::Instruction *findUnsupportedExit(const llvm::Function &kernel) {
  for (const llvm::BasicBlock &block : kernel) {
    const llvm::Instruction *exit = block.getTerminator();
    if (!llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst, llvm::UnreachableInst>(
            exit)) {
      return exit;
    }
  }
  return nullptr;
}

LoweredKernel lowerKernel(llvm::Function *kernel, SourceIndex &sources, Inliner &inliner) {
  if (kernel == nullptr || kernel->isDeclaration()) {
    return {std::nullopt, "no code was generated for it"};
  }
  if (!inliner.flatten(*kernel)) {
    return {std::nullopt, "it has more than " + std::to_string(Inliner::kMaxInstructions) +
                              " instructions once its calls are inlined"};
  }
  if (const llvm::Instruction *exit = findUnsupportedExit(*kernel)) {
    return {std::nullopt, std::string("it has control flow that is not supported (") +
                              exit->getOpcodeName() + ")"};
  }
  turnExitsIntoReturns(*kernel);
  std::vector<Limit> limits = indirectCallLimits(*kernel, sources);
  summariseRemainingCalls(*kernel);
  if (copyWrittenParameters(*kernel)) {
    simplify(*kernel);
  }
  if (expandSmallCopies(*kernel)) {
    simplify(*kernel);
  }
  rejoinVectorAccesses(*kernel);
  Program program = describe(*kernel, sources);
  program.limits = std::move(limits);
  translateKernel(*kernel, sources, program);
  return {std::move(program), ""};
}

} // namespace

struct Lowering::State {
  llvm::Module &module;
  SourceIndex sources;
  Inliner inliner{sources};
};

Lowering::Lowering(llvm::Module &module, const SourceFacts &facts)
    : state_(new State{module, SourceIndex(facts)}) {}

Lowering::~Lowering() = default;

LoweredKernel Lowering::lower(const std::string &symbol) {
  LoweredKernel kernel =
      lowerKernel(state_->module.getFunction(symbol), state_->sources, state_->inliner);
  if (kernel.program && std::getenv("SMEMLINT_DUMP_PROGRAM") != nullptr) {
    llvm::errs() << print(*kernel.program);
  }
  return kernel;
}

} // namespace smemlint::lower
