#include "host/ast/ast_code.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>

namespace smemlint::host {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// A basic library is followed only where it computes with plain values.
bool isPlainLibraryCode(const clang::FunctionDecl &definition, const Function &function) {
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&definition);
  if (method != nullptr) {
    return function.owner == "dim3" ||
           (definition.isConstexpr() && method->getParent()->hasTrivialDestructor());
  }
  return definition.isConstexpr() ||
         (function.name.starts_with("make_") && !definition.isInStdNamespace());
}

bool isBasicLibrary(const clang::FunctionDecl &function) {
  static constexpr std::array<std::string_view, 8> kNamespaces{
      "", "std", "__gnu_cxx", "cuda", "thrust", "cub", "cooperative_groups", "pybind11"};
  std::string_view outermost;
  for (const clang::DeclContext *scope = function.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto *space = dyn_cast<clang::NamespaceDecl>(scope)) {
      outermost = nameOf(*space);
    }
  }
  // A template in no namespace may be a launcher, but is no part of C or of the runtime.
  return llvm::is_contained(kNamespaces, outermost) &&
         (!outermost.empty() || !function.isTemplateInstantiation() ||
          function.hasAttr<clang::CUDADeviceAttr>());
}

bool couldWrapLaunch(const clang::FunctionDecl &declaration) {
  const clang::QualType result = declaration.getReturnType();
  return !declaration.isVariadic() && !result->isPointerType() && !result->isReferenceType() &&
         llvm::any_of(declaration.parameters(), [](const clang::ParmVarDecl *parameter) {
           const clang::QualType type = parameter->getType().getNonReferenceType();
           return type->isIntegerType() || type->isRecordType();
         });
}

SourceLocation locate(const clang::SourceManager &sources, clang::SourceLocation location) {
  llvm::SmallString<128> path(sources.getFilename(location));
  if (path.empty()) {
    return {};
  }
  sources.getFileManager().makeAbsolutePath(path);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return {std::string(path), sources.getSpellingLineNumber(location),
          sources.getSpellingColumnNumber(location)};
}

Spelling spellingOf(const clang::ASTContext &context, const clang::Stmt &statement) {
  const clang::SourceManager &sources = context.getSourceManager();
  const clang::CharSourceRange range = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(statement.getSourceRange()), sources,
      context.getLangOpts());
  if (isa<clang::CXXDefaultArgExpr>(statement)) {
    return {};
  }
  if (range.isValid()) {
    return {clang::Lexer::getSourceText(range, sources, context.getLangOpts()).str(),
            locate(sources, range.getBegin()), locate(sources, range.getEnd())};
  }
  Spelling spelling;
  llvm::raw_string_ostream stream(spelling.text);
  statement.printPretty(stream, nullptr, context.getPrintingPolicy());
  return spelling;
}

} // namespace

std::string_view nameOf(const clang::NamedDecl &declaration) {
  return declaration.getIdentifier() != nullptr ? std::string_view(declaration.getName()) : "";
}

llvm::ArrayRef<const clang::Expr *> configurationOf(const clang::CUDAKernelCallExpr &launch) {
  // After an error, the configuration may be no call at all.
  const auto *config =
      llvm::dyn_cast_or_null<clang::CallExpr>(static_cast<const clang::Stmt *>(launch.getConfig()));
  if (config == nullptr) {
    return {};
  }
  // In a lambda, which could run on the device, Clang calls `cudaLaunchDevice(kernel, buffer,
  // ...)`.
  return llvm::ArrayRef<const clang::Expr *>(config->getArgs(), config->getNumArgs())
      .drop_while([](const clang::Expr *operand) {
        return operand->getType()->isPointerType() || operand->getType()->isNullPtrType();
      });
}

AstCode::AstCode(clang::ASTContext &context)
    : context_(context), mangler_(context.createMangleContext()) {
  survey();
}

AstCode::~AstCode() = default;

bool AstCode::testsArchitecture(const clang::FunctionDecl &definition) const {
  const clang::SourceManager &sources = context_.getSourceManager();
  const clang::CharSourceRange range = sources.getExpansionRange(definition.getSourceRange());
  return definition.hasAttr<clang::CUDADeviceAttr>() &&
         clang::Lexer::getSourceText(range, sources, context_.getLangOpts())
             .contains("__CUDA_ARCH__") &&
         !clang::isLambdaCallOperator(&definition);
}

bool AstCode::differsOnHost(const clang::Stmt *expression) {
  const auto *reference = llvm::dyn_cast_or_null<clang::DeclRefExpr>(expression);
  if (reference == nullptr) {
    return expression != nullptr &&
           llvm::any_of(expression->children(),
                        [&](const clang::Stmt *child) { return differsOnHost(child); });
  }
  const clang::Decl *target = reference->getDecl();
  const auto [entry, added] = differsOnHost_.try_emplace(target, false);
  if (!added || context_.getSourceManager().isInSystemHeader(target->getLocation())) {
    return entry->second;
  }
  bool differs = false;
  if (const auto *variable = dyn_cast<clang::VarDecl>(target)) {
    differs = differsOnHost(variable->getAnyInitializer());
  } else if (const auto *function = dyn_cast<clang::FunctionDecl>(target)) {
    differs = function->hasBody(function) &&
              (testsArchitecture(*function) || differsOnHost(function->getBody()));
  }
  return differsOnHost_[target] = differs;
}

Function &AstCode::functionOf(const clang::FunctionDecl &declaration) {
  Function *&slot = functionIndex_[declaration.getCanonicalDecl()];
  if (slot != nullptr) {
    return *slot;
  }
  const clang::FunctionDecl *best = &declaration;
  const bool defined = declaration.hasBody(best);
  Function &function = functions_.emplace_back(Function{best, nameOf(declaration)});
  slot = &function;
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(best)) {
    function.owner = nameOf(*method->getParent());
    function.isVirtual = method->isVirtual();
  }
  if (best->isOverloadedOperator()) {
    function.name = clang::getOperatorSpelling(best->getOverloadedOperator());
  }
  function.constructor = isa<clang::CXXConstructorDecl>(best);
  function.kernel = best->hasAttr<clang::CUDAGlobalAttr>();
  function.library = best->getBuiltinID() != 0 ||
                     context_.getSourceManager().isInSystemHeader(best->getLocation());
  if (function.library && function.owner.empty() && best->getReturnType()->isEnumeralType()) {
    function.api = apiOf(function.name);
  }
  function.onDevice = function.kernel || (best->hasAttr<clang::CUDADeviceAttr>() &&
                                          !best->hasAttr<clang::CUDAHostAttr>());
  const bool onHost = !function.onDevice;
  function.basic = function.library && isBasicLibrary(*best);
  if (defined && !best->isDependentContext() && function.api == Api::None) {
    function.followable = !onHost          ? followsDeviceCode_ && !function.library
                          : function.basic ? isPlainLibraryCode(*best, function)
                                           : !testsArchitecture(*best);
  }
  const bool linked = (onHost || function.kernel) && !best->isDependentContext() &&
                      !function.library && !best->isInvalidDecl() && best->isExternallyVisible();
  function.exported = linked && defined && !best->isInlined() && !best->isMain() &&
                      best->getTemplateSpecializationKind() != clang::TSK_ImplicitInstantiation;
  function.foreign =
      linked && !defined && !best->isImplicit() && (function.kernel || couldWrapLaunch(*best));
  return function;
}

Global &AstCode::globalOf(const clang::VarDecl &declaration) {
  Global *&slot = globalIndex_[declaration.getCanonicalDecl()];
  if (slot != nullptr) {
    return *slot;
  }
  const clang::VarDecl *holder = declaration.getDefinition();
  const bool hasInitialiser = declaration.getAnyInitializer(holder) != nullptr;
  slot = &globals_.emplace_back(Global{hasInitialiser ? holder : &declaration});
  const clang::QualType type = declaration.getType();
  const bool variable = !type.isConstant(context_);
  slot->staticLocal = declaration.isStaticLocal();
  slot->library = context_.getSourceManager().isInSystemHeader(declaration.getLocation());
  slot->kernelsWrite = variable && declaration.hasAttr<clang::CUDADeviceAttr>() &&
                       !declaration.hasAttr<clang::CUDAConstantAttr>();
  slot->onDevice =
      slot->kernelsWrite || (variable && declaration.hasAttr<clang::CUDAConstantAttr>());
  slot->shifting = type.isVolatileQualified() || declaration.hasAttr<clang::CUDASharedAttr>();
  slot->type = slot->onDevice ? typeOf(type) : nullptr;
  const bool othersWrite = variable && (declaration.getCanonicalDecl()->hasExternalStorage() ||
                                        slot->kernelsWrite || slot->shifting);
  if (!othersWrite && !declaration.isInvalidDecl()) {
    // A static local's dynamic initialiser runs where it stands.
    slot->initialised =
        hasInitialiser && (!holder->isStaticLocal() || holder->hasConstantInitialization());
    slot->zeroed = !hasInitialiser && declaration.getDefinition() != nullptr;
  }
  return *slot;
}

const std::vector<Parameter> &AstCode::parametersOf(Function &function) {
  if (!function.parameters.empty() || function.declaration == nullptr) {
    return function.parameters;
  }
  const auto *method = dyn_cast<clang::CXXMethodDecl>(function.declaration);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    function.parameters.push_back({"this", &kPointerType});
    function.self = function.library ? typeOf(method->getFunctionObjectParameterType()) : nullptr;
  }
  for (const clang::ParmVarDecl *parameter : function.declaration->parameters()) {
    const Type *type = parameter->isInvalidDecl()
                           ? &kVoidType
                           : typeOf(parameter->getType().getNonReferenceType());
    function.parameters.push_back(
        {std::string(nameOf(*parameter)), type,
         parameter->getType()->isReferenceType() || type->kind == Type::Kind::Aggregate});
    if (function.api != Api::None) {
      function.parameters.back().pointee = typeOf(parameter->getType()->getPointeeType());
    }
  }
  return function.parameters;
}

Function *AstCode::overriderOf(const Function &method, const Function &constructor) {
  const clang::CXXRecordDecl *made =
      llvm::cast<clang::CXXMethodDecl>(constructor.declaration)->getParent();
  const clang::CXXMethodDecl *target =
      llvm::cast<clang::CXXMethodDecl>(method.declaration)->getCorrespondingMethodInClass(made);
  return target != nullptr ? &functionOf(*target) : nullptr;
}

std::string AstCode::symbolOf(const Global &global) {
  if (!mangler_->shouldMangleDeclName(global.declaration)) {
    return std::string(nameOf(*global.declaration));
  }
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  mangler_->mangleName(clang::GlobalDecl(global.declaration), stream);
  return symbol;
}

std::string AstCode::symbolOf(const Function &function) {
  const clang::FunctionDecl *declaration = function.declaration;
  if (declaration->isInvalidDecl() || declaration->isDependentContext() ||
      !mangler_->shouldMangleDeclName(declaration) || isa<clang::CXXDestructorDecl>(declaration)) {
    return std::string(function.name);
  }
  const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(declaration);
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  mangler_->mangleName(constructor != nullptr ? clang::GlobalDecl(constructor, clang::Ctor_Complete)
                                              : clang::GlobalDecl(declaration),
                       stream);
  return symbol;
}

std::string AstCode::textOf(const clang::Stmt *origin) const {
  return spellingOf(context_, *origin).text;
}

SourceLocation AstCode::locationOf(const clang::Stmt *origin) const {
  const clang::SourceManager &sources = context_.getSourceManager();
  return origin == nullptr ? SourceLocation{}
                           : locate(sources, sources.getFileLoc(origin->getBeginLoc()));
}

bool AstCode::isInSystemHeader(const clang::Stmt *origin) const {
  return origin != nullptr && context_.getSourceManager().isInSystemHeader(origin->getBeginLoc());
}

LaunchSite AstCode::siteOf(const clang::Stmt *launch) const {
  const clang::SourceManager &sources = context_.getSourceManager();
  const auto *call = llvm::cast<clang::CallExpr>(launch);
  const auto *chevrons = dyn_cast<clang::CUDAKernelCallExpr>(call);
  const clang::CallExpr *config = chevrons != nullptr ? chevrons->getConfig() : call;
  const clang::SourceLocation written = sources.getSpellingLoc(config->getBeginLoc());
  LaunchSite site{locate(sources, written), locationOf(launch)};
  const bool sameLine =
      site.location.file == site.expansion.file && site.location.line == site.expansion.line;
  if (sameLine || site.location.line == 0 || sources.isInSystemHeader(written)) {
    site.location = std::exchange(site.expansion, {});
  } else if (config->getBeginLoc().isFileID()) {
    site.expansion = {};
  }
  constexpr unsigned kLaunchKernelArguments = 6;
  constexpr unsigned kDriverLaunchArguments = 10;
  if (chevrons != nullptr) {
    const llvm::ArrayRef<const clang::Expr *> operands = configurationOf(*chevrons);
    site.block = spellingOf(context_, *operands[1]);
    site.bytes = operands.size() > 2 ? spellingOf(context_, *operands[2]) : Spelling{};
  } else if (call->getNumArgs() == kLaunchKernelArguments &&
             call->getArg(1)->getType()->isRecordType()) {
    site.block = spellingOf(context_, *call->getArg(2));
    site.bytes = spellingOf(context_, *call->getArg(4));
  } else if (call->getNumArgs() >= kDriverLaunchArguments &&
             call->getArg(1)->getType()->isIntegerType()) {
    site.bytes = spellingOf(context_, *call->getArg(7));
  }
  return site;
}

} // namespace smemlint::host
