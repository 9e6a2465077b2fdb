#include "host/ast/ast_code.h"

#include "host/interpreter/library.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/Path.h>

namespace smemlint::host {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr size_t kMaxLeaves = 160;
constexpr uint64_t kMaxArrayLeaves = 32;

std::string_view nameOf(const clang::NamedDecl &declaration) {
  return declaration.getIdentifier() != nullptr ? std::string_view(declaration.getName()) : "";
}

Type scalarType(const clang::ASTContext &context, clang::QualType type, uint32_t bytes) {
  if (type->isRealFloatingType()) {
    return {Type::Kind::Float, bytes};
  }
  if (!type->isIntegralOrEnumerationType() || bytes > sizeof(int64_t)) {
    return {};
  }
  const bool isSigned = type->isSignedIntegerOrEnumerationType();
  Type result{isSigned ? Type::Kind::Signed : Type::Kind::Unsigned, bytes};
  if (bytes < sizeof(int32_t)) {
    result.max = (int64_t{1} << (context.getIntWidth(type) - (isSigned ? 1 : 0))) - 1;
  }
  if (const clang::EnumDecl *list = type->getAsEnumDecl(); list && !list->enumerators().empty()) {
    result.min = INT64_MAX;
    result.max = INT64_MIN;
    for (const clang::EnumConstantDecl *enumerator : list->enumerators()) {
      const int64_t value = enumerator->getInitVal().tryExtValue().value_or(0);
      result.min = std::min(result.min, value);
      result.max = std::max(result.max, value);
    }
  }
  return result;
}

void addMember(Type &aggregate, const Type &member, uint64_t offset, const std::string &path) {
  const auto at = static_cast<uint32_t>(offset);
  if (member.kind == Type::Kind::Void ||
      aggregate.leaves.size() + member.leaves.size() >= kMaxLeaves) {
    aggregate.partial = true;
  } else if (member.kind != Type::Kind::Aggregate) {
    aggregate.leaves.push_back({at, &member, path});
  } else {
    aggregate.partial = aggregate.partial || member.partial;
    for (const Type::Leaf &leaf : member.leaves) {
      aggregate.leaves.push_back({at + leaf.offset, leaf.type, path + leaf.path});
    }
  }
}

/// Library code is followed only where it computes with plain values.
bool isPlainLibraryCode(const clang::FunctionDecl &definition, const Function &function) {
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&definition);
  if (method != nullptr) {
    return function.owner == "dim3" ||
           (definition.isConstexpr() && method->getParent()->hasTrivialDestructor());
  }
  return definition.isConstexpr() ||
         (function.name.starts_with("make_") && !definition.isInStdNamespace());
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

void orderAfterCallees(Function &function, llvm::DenseSet<Function *> &seen,
                       std::vector<Function *> &order) {
  if (function.library || !(function.followable || function.exported) ||
      !seen.insert(&function).second) {
    return;
  }
  for (Function *callee : function.references) {
    orderAfterCallees(*callee, seen, order);
  }
  order.push_back(&function);
}

} // namespace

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
  findFunctions(*static_cast<const clang::DeclContext *>(context.getTranslationUnitDecl()));
  survey();
}

AstCode::~AstCode() = default;

const Type *AstCode::typeOf(clang::QualType written) {
  if (written.isNull()) {
    return &kVoidType;
  }
  const clang::QualType type = written.getCanonicalType();
  if (type->isAnyPointerType() || type->isReferenceType() || type->isNullPtrType()) {
    return &kPointerType;
  }
  if (type->isBooleanType()) {
    return &kBoolType;
  }
  if (const Type *known = typeIndex_.lookup(type.getTypePtr())) {
    return known;
  }
  const clang::Type *element = type->getBaseElementTypeUnsafe();
  const clang::TagDecl *tag = element->getAsTagDecl();
  if (type->isDependentType() || type->containsErrors() || type->isIncompleteType() ||
      type->isFunctionType() || type->isPlaceholderType() || type->isUndeducedType() ||
      !type->isConstantSizeType() || (tag != nullptr && tag->isInvalidDecl())) {
    return &kVoidType;
  }
  const auto bytes = static_cast<uint32_t>(
      std::min<int64_t>(context_.getTypeSizeInChars(type).getQuantity(), INT32_MAX));
  Type &result = types_.emplace_back(Type{Type::Kind::Aggregate, bytes});
  typeIndex_[type.getTypePtr()] = &result;
  if (type->isRecordType() || type->isArrayType()) {
    addLeaves(result, type);
  } else {
    result = scalarType(context_, type, bytes);
  }
  return &result;
}

void AstCode::addLeaves(Type &aggregate, clang::QualType type) {
  if (const clang::ConstantArrayType *array = context_.getAsConstantArrayType(type)) {
    const Type &element = *typeOf(array->getElementType());
    aggregate.partial = array->getZExtSize() > kMaxArrayLeaves;
    for (uint64_t index = 0; !aggregate.partial && index < array->getZExtSize(); ++index) {
      addMember(aggregate, element, index * element.bytes, "[" + std::to_string(index) + "]");
    }
    return;
  }
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion() || record->getNumVBases() != 0) {
    aggregate.partial = true;
    return;
  }
  const clang::ASTRecordLayout &layout = context_.getASTRecordLayout(record);
  for (const clang::CXXBaseSpecifier &base : record->bases()) {
    const clang::CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl();
    addMember(aggregate, *typeOf(base.getType()), layout.getBaseClassOffset(parent).getQuantity(),
              "");
  }
  for (const clang::FieldDecl *field : record->fields()) {
    addMember(aggregate, field->isBitField() ? kVoidType : *typeOf(field->getType()),
              layout.getFieldOffset(field->getFieldIndex()) / 8, "." + std::string(nameOf(*field)));
  }
}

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
  }
  function.constructor = isa<clang::CXXConstructorDecl>(best);
  function.kernel = best->hasAttr<clang::CUDAGlobalAttr>();
  function.library = best->getBuiltinID() != 0 ||
                     context_.getSourceManager().isInSystemHeader(best->getLocation());
  const bool onHost = !function.kernel && (!best->hasAttr<clang::CUDADeviceAttr>() ||
                                           best->hasAttr<clang::CUDAHostAttr>());
  const bool usable = onHost && !best->isDependentContext();
  function.followable =
      usable && defined &&
      (function.library ? isPlainLibraryCode(*best, function) : !testsArchitecture(*best));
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
  const bool othersWrite =
      !type.isConstant(context_) &&
      (declaration.getCanonicalDecl()->hasExternalStorage() ||
       declaration.hasAttr<clang::CUDADeviceAttr>() || type.isVolatileQualified());
  slot->onDevice = othersWrite && declaration.hasAttr<clang::CUDADeviceAttr>();
  if (!othersWrite && !declaration.isInvalidDecl()) {
    // A static local's dynamic initialiser runs where it stands.
    slot->initialised =
        hasInitialiser && (!holder->isStaticLocal() || holder->hasConstantInitialization());
    slot->zeroed = !hasInitialiser && declaration.getDefinition() != nullptr;
  }
  return *slot;
}

void AstCode::findFunctions(const clang::DeclContext &scope) {
  // What a precompiled header holds is found through references only.
  for (const clang::Decl *declaration : scope.noload_decls()) {
    if (!context_.getSourceManager().isInSystemHeader(declaration->getLocation())) {
      findFunctions(*declaration);
    }
  }
}

void AstCode::findFunctions(const clang::Decl &declaration) {
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (function->doesThisDeclarationHaveABody() && !function->isImplicit()) {
      functionOf(*function);
    }
  } else if (const auto *pattern = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
    for (const clang::FunctionDecl *instance : pattern->specializations()) {
      findFunctions(static_cast<const clang::Decl &>(*instance));
    }
  } else if (const auto *record = dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
    for (const clang::CXXRecordDecl *instance : record->specializations()) {
      findFunctions(static_cast<const clang::DeclContext &>(*instance));
    }
  } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::CXXRecordDecl>(declaration)) {
    findFunctions(*llvm::cast<clang::DeclContext>(&declaration));
  }
}

void AstCode::scanVariable(Function &function, const clang::VarDecl &variable, bool onlyRead) {
  if (!variable.hasGlobalStorage()) {
    return;
  }
  Global &global = globalOf(variable);
  if (!onlyRead && !variable.getType().isConstant(context_)) {
    global.reassigned = !variable.isStaticLocal();
    function.writes.push_back(&global);
  }
  // A table may hold kernels or wrappers.
  if (!variable.getType()->getBaseElementTypeUnsafe()->isArithmeticType() &&
      !context_.getSourceManager().isInSystemHeader(variable.getLocation()) &&
      !llvm::is_contained(openInitialisers_, global.declaration)) {
    openInitialisers_.push_back(global.declaration);
    scan(function, variable.getAnyInitializer(), false);
    openInitialisers_.pop_back();
  }
}

void AstCode::scan(Function &function, const clang::Stmt *statement, bool onlyRead) {
  if (statement == nullptr) {
    return;
  }
  const clang::Decl *target = nullptr;
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(statement)) {
    target = reference->getDecl();
  } else if (const auto *member = dyn_cast<clang::MemberExpr>(statement)) {
    target = member->getMemberDecl();
  } else if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(statement)) {
    target = construction->getConstructor();
  } else if (const auto *lambda = dyn_cast<clang::LambdaExpr>(statement)) {
    function.references.push_back(&functionOf(*lambda->getCallOperator()));
    return;
  }
  if (const auto *callee = llvm::dyn_cast_or_null<clang::FunctionDecl>(target)) {
    function.references.push_back(&functionOf(*callee));
    function.references.back()->called = true;
  } else if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(target)) {
    scanVariable(function, *variable, onlyRead);
  }
  function.launches = function.launches || isa<clang::CUDAKernelCallExpr>(statement);
  if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(statement)) {
    onlyRead = onlyRead || cast->getCastKind() == clang::CK_LValueToRValue ||
               cast->getType().isConstQualified();
  } else if (!isa<clang::ParenExpr, clang::MemberExpr, clang::ArraySubscriptExpr>(statement)) {
    onlyRead = false;
  }
  for (const clang::Stmt *child : statement->children()) {
    scan(function, child, onlyRead);
  }
}

void AstCode::survey() {
  // Scanning adds functions, which would invalidate iterators.
  for (size_t index = 0; index < functions_.size(); ++index) {
    Function &function = functions_[index];
    if (function.followable && !function.library) {
      scan(function, function.declaration->getBody(), false);
    }
  }
  llvm::DenseSet<Function *> seen;
  for (Function &function : llvm::reverse(functions_)) {
    orderAfterCallees(function, seen, ordered_);
  }
  for (Function *function : ordered_) {
    for (const Function *callee : function->references) {
      function->launches = function->launches || callee->launches || callee->kernel ||
                           (callee->library && configuresLaunch(callee->name));
      function->callsForeign = function->callsForeign || callee->callsForeign || callee->foreign;
    }
  }
  std::ranges::reverse(ordered_);
}

const std::vector<Parameter> &AstCode::parametersOf(Function &function) {
  if (!function.parameters.empty()) {
    return function.parameters;
  }
  const auto *method = dyn_cast<clang::CXXMethodDecl>(function.declaration);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    function.parameters.push_back({"this", &kPointerType});
  }
  for (const clang::ParmVarDecl *parameter : function.declaration->parameters()) {
    const Type *type = parameter->isInvalidDecl()
                           ? &kVoidType
                           : typeOf(parameter->getType().getNonReferenceType());
    function.parameters.push_back(
        {std::string(nameOf(*parameter)), type,
         parameter->getType()->isReferenceType() || type->kind == Type::Kind::Aggregate});
    if (function.name.starts_with("cuda")) {
      function.parameters.back().pointee = typeOf(parameter->getType()->getPointeeType());
    }
  }
  return function.parameters;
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
  if (chevrons != nullptr) {
    const llvm::ArrayRef<const clang::Expr *> operands = configurationOf(*chevrons);
    site.block = spellingOf(context_, *operands[1]);
    site.bytes = operands.size() > 2 ? spellingOf(context_, *operands[2]) : Spelling{};
  } else if (call->getNumArgs() == kLaunchKernelArguments &&
             call->getArg(1)->getType()->isRecordType()) {
    site.block = spellingOf(context_, *call->getArg(2));
    site.bytes = spellingOf(context_, *call->getArg(4));
  }
  return site;
}

} // namespace smemlint::host
