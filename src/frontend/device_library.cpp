#include "frontend/device_library.h"

#include "frontend/device_variables.h"
#include "frontend/module_generator.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

namespace smemlint::frontend {
namespace {

using clang::FunctionDecl;

/// A function, or if it is part of a template, its explicit instances.
std::vector<const FunctionDecl *> definitionsOf(const FunctionDecl &function) {
  if (!function.isTemplated()) {
    return {&function};
  }
  std::vector<const FunctionDecl *> instances;
  if (const clang::FunctionTemplateDecl *pattern = function.getDescribedFunctionTemplate()) {
    llvm::append_range(instances, pattern->specializations());
  }
  const auto *owner = llvm::dyn_cast<clang::CXXRecordDecl>(function.getDeclContext());
  if (const auto *pattern = owner != nullptr ? owner->getDescribedClassTemplate() : nullptr) {
    for (const clang::CXXRecordDecl *record : pattern->specializations()) {
      llvm::copy_if(record->methods(), std::back_inserter(instances), [&](const auto *method) {
        return method->getTemplateInstantiationPattern() == &function;
      });
    }
  }
  std::erase_if(instances, [](const FunctionDecl *instance) {
    return instance->getTemplateSpecializationKind() != clang::TSK_ExplicitInstantiationDefinition;
  });
  return instances;
}

bool isExported(const FunctionDecl &function) {
  return function.hasAttr<clang::CUDADeviceAttr>() && !function.isInvalidDecl() &&
         !function.isInlined() && function.isExternallyVisible() && function.hasBody();
}

} // namespace

void readDeviceLibrary(const FinishedParse &parse, llvm::ArrayRef<FunctionDecl *> functions,
                       DeviceCode &code, ParsedUnit &unit) {
  clang::ASTContext &context = parse.compiler.getASTContext();
  clang::ASTNameGenerator names(context);
  std::vector<const FunctionDecl *> exported;
  for (const FunctionDecl *function : functions) {
    if (!function->hasAttr<clang::CUDADeviceAttr>() || function->isInlined()) {
      continue;
    }
    for (const FunctionDecl *definition : definitionsOf(*function)) {
      if (isExported(*definition)) {
        exported.push_back(definition->getDefinition());
        unit.deviceFunctions.push_back(names.getName(definition));
      }
    }
  }
  if (!parse.request.asLibrary) {
    return;
  }
  DeclSet parts;
  for (const FunctionDecl *function : exported) {
    if (const DeclSet own = code.partsOf(*function); !code.findDamage(own)) {
      parts.insert_range(own);
    }
  }
  GeneratedModule generated =
      generateModule(parse.compiler, parse.context, {}, parts,
                     findFixedVariables(parts, context, parse.removed, /*seesEveryUse=*/false));
  // Clang was not told that the code is relocatable, so it keeps explicit instances to the file.
  for (const std::string &symbol : unit.deviceFunctions) {
    if (llvm::Function *function = generated.module->getFunction(symbol)) {
      function->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
  if (generated.errors.empty()) {
    unit.module = std::move(generated.module);
    unit.facts = std::move(generated.facts);
  }
}

} // namespace smemlint::frontend
