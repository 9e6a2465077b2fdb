#pragma once

#include "smemlint/support/source_location.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <set>
#include <string>

namespace llvm {
class DILocation;
class DISubprogram;
class DIType;
class Function;
class GlobalVariable;
class IRBuilderBase;
class LLVMContext;
class Module;
class Type;
class Value;
} // namespace llvm

/// Tools that bring another compiler's IR into the form that Clang gives CUDA C++.
namespace smemlint::modules {

inline constexpr unsigned kSharedSpace = 3;

/// Reads and verifies a file of LLVM IR, as text or bitcode.
llvm::Expected<std::unique_ptr<llvm::Module>> readIr(const std::string &path,
                                                     llvm::LLVMContext &context);

/// Adds `part`, which comes from `path`, to `whole`, which may be null.
llvm::Error linkIr(std::shared_ptr<llvm::Module> &whole, std::unique_ptr<llvm::Module> part,
                   const std::string &path);

/// Runs function passes, named as for `opt -passes`.
void runPasses(llvm::Function &function, const char *pipeline);

/// Inlines the calls of the functions that `wanted` accepts, at any depth. Recursive calls stay,
/// and so do the rest once the function has grown very large.
void inlineCalls(llvm::Function &function, llvm::function_ref<bool(const llvm::Function &)> wanted);

SourceLocation locate(const llvm::DILocation &location);
SourceLocation locate(const llvm::DISubprogram &function);

struct Dimension {
  uint64_t extent = 0; ///< 0 if it is not known.
  int64_t lowerBound = 0;
};

/// Says how the source declares a shared variable. The slowest dimension comes first.
void describeVariable(llvm::GlobalVariable &variable, const std::string &name,
                      const SourceLocation &declaration, llvm::DIType *element,
                      llvm::ArrayRef<Dimension> dimensions);

/// The address of an element of nested arrays, in the steps that mark each index as a subscript.
llvm::Value *subscript(llvm::IRBuilderBase &builder, llvm::Type *array, llvm::Value *base,
                       llvm::ArrayRef<llvm::Value *> indexes);

/// Where a kernel leaves by a `return` statement before its last line.
std::set<SourceLocation> findEarlyReturns(const llvm::Function &kernel);

/// The text of a line; empty if it cannot be read.
std::string sourceLine(const SourceLocation &place);

} // namespace smemlint::modules
