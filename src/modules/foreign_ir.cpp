#include "smemlint/modules/foreign_ir.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace smemlint::modules {
namespace {

using namespace llvm;

constexpr size_t kMostInlinedInstructions = 400'000;

void keepError(const DiagnosticInfo *diagnostic, void *message) {
  if (diagnostic->getSeverity() == DS_Error) {
    raw_string_ostream stream(*static_cast<std::string *>(message));
    DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
  }
}

SourceLocation locateIn(const DIFile *file, unsigned line, unsigned column) {
  if (file == nullptr) {
    return {};
  }
  SmallString<256> path(file->getFilename());
  sys::path::make_absolute(file->getDirectory(), path);
  std::ignore = sys::fs::make_absolute(path);
  sys::path::remove_dots(path, true);
  return {std::string(path), line, column};
}

bool leadsToReturn(const Instruction &exit) {
  const auto *jump = dyn_cast<BranchInst>(&exit);
  return isa<ReturnInst>(
      jump != nullptr && jump->isUnconditional() ? jump->getSuccessor(0)->getTerminator() : &exit);
}

} // namespace

Expected<std::unique_ptr<Module>> readIr(const std::string &path, LLVMContext &context) {
  // That upgrade aborts on invalid IR, and strips the lines of other versions of LLVM.
  [[maybe_unused]] static const bool kNoUpgrade =
      cl::getRegisteredOptions()["disable-auto-upgrade-debug-info"]->addOccurrence(0, "", "true");
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module = parseIRFile(path, diagnostic, context);
  if (module == nullptr) {
    const int line = diagnostic.getLineNo();
    return createStringError("cannot read '" + path + "' as LLVM IR: " +
                             (line > 0 ? "line " + std::to_string(line) + ": " : "") +
                             diagnostic.getMessage());
  }
  std::string problems;
  raw_string_ostream stream(problems);
  bool oddDebugInfo = false;
  if (verifyModule(*module, &stream, &oddDebugInfo)) {
    return createStringError("'" + path +
                             "' is not valid LLVM IR: " + StringRef(problems).split('\n').first);
  }
  return module;
}

Error linkIr(std::shared_ptr<Module> &whole, std::unique_ptr<Module> part,
             const std::string &path) {
  if (whole == nullptr) {
    whole = std::move(part);
    return Error::success();
  }
  std::string message;
  whole->getContext().setDiagnosticHandlerCallBack(keepError, &message);
  const bool failed = Linker::linkModules(*whole, std::move(part));
  whole->getContext().setDiagnosticHandlerCallBack(nullptr);
  return failed ? createStringError("cannot link '" + path + "': " + message) : Error::success();
}

void runPasses(Function &function, const char *pipeline) {
  // The C interface, as the C++ one takes ten seconds to compile.
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, void (*)(LLVMPassBuilderOptionsRef)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  function.removeFnAttr(Attribute::OptimizeNone);
  cantFail(unwrap(LLVMRunPassesOnFunction(wrap(&function), pipeline, nullptr, options.get())));
}

void inlineCalls(Function &function, function_ref<bool(const Function &)> wanted) {
  struct Pending {
    CallBase *call;
    std::vector<const Function *> callers;
  };
  std::vector<Pending> pending;
  for (Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<CallBase>(&instruction)) {
      pending.push_back({call, {&function}});
    }
  }
  size_t size = function.getInstructionCount();
  while (!pending.empty() && size < kMostInlinedInstructions) {
    auto [call, callers] = std::move(pending.back());
    pending.pop_back();
    const Function *callee = call->getCalledFunction();
    InlineFunctionInfo info;
    if (callee == nullptr || callee->isDeclaration() || is_contained(callers, callee) ||
        !wanted(*callee) ||
        !InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess()) {
      continue;
    }
    size += callee->getInstructionCount();
    callers.push_back(callee);
    for (CallBase *inner : info.InlinedCallSites) {
      pending.push_back({inner, callers});
    }
  }
}

SourceLocation locate(const DILocation &location) {
  return locateIn(location.getFile(), location.getLine(), location.getColumn());
}

SourceLocation locate(const DISubprogram &function) {
  return locateIn(function.getFile(), function.getLine(), 0);
}

void describeVariable(GlobalVariable &variable, const std::string &name,
                      const SourceLocation &declaration, DIType *element,
                      ArrayRef<Dimension> dimensions) {
  DIBuilder builder(*variable.getParent());
  SmallVector<Metadata *, 4> ranges;
  for (const Dimension &dimension : dimensions) {
    ranges.push_back(builder.getOrCreateSubrange(dimension.lowerBound, dimension.extent));
  }
  DIType *type = ranges.empty()
                     ? element
                     : builder.createArrayType(0, 0, element, builder.getOrCreateArray(ranges));
  DIFile *file = declaration.file.empty() ? nullptr : builder.createFile(declaration.file, "");
  variable.eraseMetadata(LLVMContext::MD_dbg);
  variable.addDebugInfo(builder.createGlobalVariableExpression(
      file, name, variable.getName(), file, declaration.line, type, /*IsLocalToUnit=*/true));
}

Value *subscript(IRBuilderBase &builder, Type *array, Value *base, ArrayRef<Value *> indexes) {
  for (Value *index : indexes) {
    // Not through the builder, which would fold constant steps into one.
    base = builder.Insert(GetElementPtrInst::Create(
        array, base, {builder.getInt64(0), builder.CreateSExt(index, builder.getInt64Ty())}));
    array = array->getArrayElementType();
  }
  return base;
}

std::set<SourceLocation> findEarlyReturns(const Function &kernel) {
  static const Regex kReturn("^[^#!]*(^|[^[:alnum:]_])return([^[:alnum:]_]|$)", Regex::IgnoreCase);
  const auto ownPlace = [](const Instruction &instruction) {
    const DILocation *place = instruction.getDebugLoc().get();
    return place != nullptr && place->getInlinedAt() == nullptr ? place : nullptr;
  };
  unsigned lastLine = 0;
  for (const Instruction &instruction : instructions(kernel)) {
    if (const DILocation *place = ownPlace(instruction)) {
      lastLine = std::max(lastLine, place->getLine());
    }
  }
  std::set<SourceLocation> returns;
  for (const BasicBlock &block : kernel) {
    const DILocation *place = ownPlace(*block.getTerminator());
    if (place != nullptr && place->getLine() < lastLine && leadsToReturn(*block.getTerminator()) &&
        kReturn.match(sourceLine(locate(*place)))) {
      returns.insert(locate(*place));
    }
  }
  return returns;
}

std::string sourceLine(const SourceLocation &place) {
  if (!sys::fs::is_regular_file(place.file)) {
    return {};
  }
  const auto text = MemoryBuffer::getFile(place.file);
  for (line_iterator line = text ? line_iterator(**text) : line_iterator(); !line.is_at_end();
       ++line) {
    if (line.line_number() == place.line) {
      return line->str();
    }
  }
  return {};
}

} // namespace smemlint::modules
