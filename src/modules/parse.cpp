#include "smemlint/modules/parse.h"

#include "modules/julia.h"
#include "modules/shared_arrays.h"
#include "smemlint/frontend/inputs.h"
#include "smemlint/modules/foreign_ir.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace smemlint::modules {
namespace {

using frontend::ParsedKernel;
using frontend::ParsedUnit;
using llvm::Error;
using llvm::Expected;

Error badKernel(size_t index, const llvm::Twine &field, const llvm::Twine &problem) {
  return llvm::createStringError("'kernels[" + llvm::Twine(index) + "]." + field + "' " + problem);
}

/// Requires each stated scalar to lie inside a parameter, whose size it has if it gives none.
Error fitArguments(std::vector<symbolic::Launch> &launches, size_t index,
                   const llvm::Function &function) {
  for (const auto &[launchIndex, launch] : llvm::enumerate(launches)) {
    const std::string field = "launches[" + std::to_string(launchIndex) + "].arguments";
    for (symbolic::Argument &argument : launch.arguments) {
      if (argument.parameter >= function.arg_size()) {
        return badKernel(index, field,
                         "has a value for parameter " + llvm::Twine(argument.parameter) +
                             ", but the kernel has " + llvm::Twine(function.arg_size()) +
                             ", numbered from 0");
      }
      const llvm::Argument &parameter = *function.getArg(argument.parameter);
      const uint64_t bytes = function.getDataLayout().getTypeAllocSize(
          parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType());
      if (argument.bytes == 0) {
        argument.bytes = std::min<uint64_t>(bytes, sizeof(int64_t));
      }
      if (uint64_t{argument.offset} + argument.bytes > bytes) {
        return badKernel(index, field,
                         "has a value that does not fit the " + llvm::Twine(bytes) +
                             " bytes of parameter " + llvm::Twine(argument.parameter));
      }
    }
  }
  return Error::success();
}

Error declareParameters(const KernelDescription &kernel, size_t index, llvm::Function &function) {
  if (kernel.parameters.size() > function.arg_size()) {
    return badKernel(index, "parameters",
                     "lists more than the kernel's " + llvm::Twine(function.arg_size()));
  }
  for (const auto &[described, parameter] : llvm::zip(kernel.parameters, function.args())) {
    llvm::LLVMContext &context = function.getContext();
    parameter.setName(described.name);
    if (described.bytes != 0 && parameter.getType()->isPointerTy() && !parameter.hasByValAttr()) {
      parameter.addAttr(llvm::Attribute::getWithByValType(
          context, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), described.bytes)));
    }
  }
  llvm::DISubprogram *source = function.getSubprogram();
  if (source != nullptr && !kernel.parameters.empty()) {
    // Its variables are the source's parameters, of which the IR may have made several each.
    source->replaceRetainedNodes({});
  }
  return Error::success();
}

bool canReturn(const llvm::Function &function) {
  return llvm::any_of(llvm::depth_first(&function), [](const llvm::BasicBlock *block) {
    return llvm::isa<llvm::ReturnInst>(block->getTerminator());
  });
}

/// Reads the kernels of LLVM IR.
class ModuleReader {
public:
  ModuleReader(const Description &description, std::string file)
      : description_(description), file_(std::move(file)) {
    unit_.facts.language = description.language;
    unit_.facts.isLibraryFile = [folders = description.libraries](const std::string &path) {
      return llvm::any_of(folders, [&](const std::string &folder) {
        return path == folder || path.starts_with(folder + (folder.ends_with('/') ? "" : "/"));
      });
    };
  }

  Expected<ParsedUnit> read(llvm::LLVMContext &context) && {
    for (const std::string &path : description_.modules) {
      Expected<std::unique_ptr<llvm::Module>> part = readIr(path, context);
      if (Error error = part ? linkIr(unit_.module, std::move(*part), path) : part.takeError()) {
        return error;
      }
      unit_.dependencies.push_back(path);
    }
    for (const auto &[index, kernel] : llvm::enumerate(description_.kernels)) {
      if (Error error = addKernel(kernel, index)) {
        return error;
      }
    }
    if (Error error = normalise()) {
      return error;
    }
    return std::move(unit_);
  }

private:
  Error addKernel(const KernelDescription &kernel, size_t index) {
    llvm::Function *function = unit_.module->getFunction(kernel.symbol);
    if (function == nullptr || function->isDeclaration()) {
      return badKernel(index, "symbol", "names no function that the module defines");
    }
    if (llvm::is_contained(functions_, function)) {
      return badKernel(index, "symbol", "repeats an earlier kernel");
    }
    functions_.push_back(function);
    function->setCallingConv(llvm::CallingConv::PTX_Kernel);
    unit_.facts.kernelReturns.merge(findEarlyReturns(*function));
    const llvm::DISubprogram *source = function->getSubprogram();
    unit_.kernels.push_back(
        {.report = {.name = kernel.name.empty() ? kernel.symbol : kernel.name,
                    .location = source != nullptr ? locate(*source) : SourceLocation{file_, 1}},
         .symbol = kernel.symbol,
         .launches = kernel.launches});
    if (!canReturn(*function)) {
      unit_.kernels.back().limits.push_back(
          {"never-returns", unit_.kernels.back().report.location,
           "it throws or traps on every path, so what follows that point was not compiled"});
    }
    if (source != nullptr) {
      unit_.dependencies.push_back(locate(*source).file);
    }
    if (Error error = declareParameters(kernel, index, *function)) {
      return error;
    }
    return fitArguments(unit_.kernels.back().launches, index, *function);
  }

  Error normalise() {
    const bool isJulia = description_.language == program::Language::Julia;
    SharedArrays arrays(*unit_.module, description_, unit_.facts.isLibraryFile);
    std::vector<const llvm::DILocation *> wrongSubscripts;
    if (isJulia) {
      wrongSubscripts = julia::detachBoundsChecks(*unit_.module);
    }
    // These pass arrays around in structures, which hide what each access is made to.
    if (isJulia || description_.language == program::Language::Python) {
      for (llvm::Function *function : functions_) {
        inlineCalls(*function, [](const llvm::Function &) { return true; });
        runPasses(*function, "sroa,instsimplify,sroa,instsimplify");
      }
    }
    if (isJulia) {
      llvm::for_each(*unit_.module, julia::attachBoundsChecks);
    }
    Error error = arrays.describe();
    for (const llvm::DILocation *subscript : wrongSubscripts) {
      reportWrongSubscript(subscript);
    }
    return error;
  }

  /// No access is left to tell which array it was, so the source line must.
  void reportWrongSubscript(const llvm::DILocation *place) {
    while (place->getInlinedAt() != nullptr && unit_.facts.isLibraryFile(locate(*place).file)) {
      place = place->getInlinedAt();
    }
    const std::string line = sourceLine(locate(*place));
    for (const llvm::GlobalVariable &variable : unit_.module->globals()) {
      llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1> notes;
      variable.getDebugInfo(notes);
      if (variable.getAddressSpace() != kSharedSpace || notes.empty()) {
        continue;
      }
      const std::string name = notes.front()->getVariable()->getName().str();
      if (llvm::Regex("[^[:alnum:]_]" + llvm::Regex::escape(name + "[")).match(" " + line)) {
        unit_.findings.push_back(
            {.rule = "out-of-bounds",
             .message = "this subscript lies outside '" + name + "' whenever it is reached",
             .location = locate(*place),
             .kernel = unit_.kernels.empty() ? "" : unit_.kernels.front().report.name,
             .variable = name});
        return;
      }
    }
  }

  const Description &description_;
  std::string file_;
  ParsedUnit unit_;
  std::vector<llvm::Function *> functions_;
};

std::string withoutSpaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

/// Has the C++ front end read the source, and gives its kernels the stated launches.
Expected<ParsedUnit> readSource(const Description &description, frontend::ParseRequest request,
                                llvm::LLVMContext &context) {
  if (Error error = frontend::findToolkit(request.cudaPath).moveInto(request.cudaPath)) {
    return error;
  }
  request.command.kind = frontend::InputKind::Cuda;
  request.command.directory = llvm::sys::path::parent_path(request.command.file);
  request.command.file = description.source;
  if (Error error = frontend::addFlags(request.command, description.flags)) {
    return llvm::createStringError("'flags': " + llvm::toString(std::move(error)));
  }
  if (!description.architecture.empty()) {
    request.command.architecture = description.architecture;
  }
  request.wantsKernel = nullptr;
  for (const KernelDescription &kernel : description.kernels) {
    if (kernel.symbol.ends_with('>')) {
      request.instantiations.push_back(kernel.symbol);
    }
  }
  ParsedUnit unit = frontend::parse(request, context);
  const std::vector<ParsedKernel> all = std::exchange(unit.kernels, {});
  for (const auto &[index, kernel] : llvm::enumerate(description.kernels)) {
    const auto found = llvm::find_if(all, [&symbol = kernel.symbol](const ParsedKernel &parsed) {
      return parsed.symbol == symbol || withoutSpaces(parsed.report.name) == withoutSpaces(symbol);
    });
    if (found == all.end()) {
      unit.errors.push_back(
          {{description.source},
           llvm::toString(badKernel(index, "symbol", "names no kernel of this file")),
           /*fatal=*/true});
      continue;
    }
    unit.kernels.push_back(*found);
    unit.kernels.back().launches = kernel.launches;
    const llvm::Function *function =
        unit.module != nullptr ? unit.module->getFunction(found->symbol) : nullptr;
    if (Error error = function ? fitArguments(unit.kernels.back().launches, index, *function)
                               : Error::success()) {
      return error;
    }
  }
  std::erase_if(unit.findings, [&](const Finding &finding) {
    return !finding.kernel.empty() && llvm::none_of(unit.kernels, [&](const ParsedKernel &parsed) {
      return parsed.report.name.starts_with(finding.kernel);
    });
  });
  unit.architecture = request.command.architecture;
  return unit;
}

Expected<ParsedUnit> read(const frontend::ParseRequest &request, llvm::LLVMContext &context) {
  const std::string &file = request.command.file;
  const auto text = llvm::MemoryBuffer::getFile(file);
  if (!text) {
    return llvm::createStringError("cannot read it: " + text.getError().message());
  }
  Expected<Description> description = parseDescription((*text)->getBuffer(), file);
  if (!description) {
    return description.takeError();
  }
  Expected<ParsedUnit> unit = description->source.empty()
                                  ? ModuleReader(*description, file).read(context)
                                  : readSource(*description, request, context);
  if (unit) {
    unit->dependencies.push_back(file);
    if (!description->architecture.empty()) {
      unit->architecture = description->architecture;
    }
  }
  return unit;
}

} // namespace

ParsedUnit parse(const frontend::ParseRequest &request, llvm::LLVMContext &context) {
  Expected<ParsedUnit> unit = read(request, context);
  if (!unit) {
    return {.errors = {{{request.command.file}, llvm::toString(unit.takeError()), /*fatal=*/true}}};
  }
  return std::move(*unit);
}

} // namespace smemlint::modules
