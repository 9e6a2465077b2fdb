#include "frontend/device_code.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

namespace smemlint::frontend {
namespace {

using namespace clang;

/// Lists what one declaration refers to directly.
class UseFinder : public ConstDynamicRecursiveASTVisitor {
public:
  UseFinder(DeclSet &uses, clang::SourceLocation &recovery, bool withTypes)
      : uses_(uses), recovery_(recovery), withTypes_(withTypes) {
    ShouldVisitImplicitCode = true;
    ShouldVisitTemplateInstantiations = true;
  }

  void findIn(const Decl &declaration) {
    if (const auto *record = dyn_cast<CXXRecordDecl>(&declaration)) {
      addLayout(*record);
      return;
    }
    TraverseDecl(&declaration);
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(&declaration)) {
      for (const QualType type : subobjectTypes(*destructor->getParent())) {
        addDestructor(type);
      }
    } else if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&declaration)) {
      addVirtualMethods(*constructor->getParent());
    } else if (const auto *method = dyn_cast<CXXMethodDecl>(&declaration);
               method != nullptr && method->isLambdaStaticInvoker()) {
      add(method->getParent()->getLambdaCallOperator());
    }
  }

  bool callsIndirectly = false;

  // Local classes and lambdas count only as far as they are called.
  bool TraverseCXXRecordDecl(const CXXRecordDecl *) override { return true; }

  bool VisitDeclRefExpr(const DeclRefExpr *use) override { return addValue(use->getDecl()); }
  bool VisitMemberExpr(const MemberExpr *use) override { return addValue(use->getMemberDecl()); }
  bool VisitCallExpr(const CallExpr *call) override {
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
    callsIndirectly |=
        call->getDirectCallee() == nullptr || (method != nullptr && method->isVirtual());
    return true;
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *use) override {
    return add(use->getConstructor());
  }
  bool VisitCXXInheritedCtorInitExpr(const CXXInheritedCtorInitExpr *use) override {
    return add(use->getConstructor());
  }
  bool VisitCXXBindTemporaryExpr(const CXXBindTemporaryExpr *use) override {
    return addDestructor(use->getType());
  }
  bool VisitCXXNewExpr(const CXXNewExpr *use) override { return add(use->getOperatorNew()); }
  bool VisitCXXDeleteExpr(const CXXDeleteExpr *use) override {
    return add(use->getOperatorDelete()) && addDestructor(use->getDestroyedType());
  }
  bool VisitVarDecl(const VarDecl *variable) override {
    if (variable->hasGlobalStorage() || variable->isInvalidDecl()) {
      uses_.insert(variable);
    }
    return addType(variable->getType()) && addDestructor(variable->getType());
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override { return addType(type.getType()); }
  bool VisitExpr(const Expr *expression) override {
    if (expression->containsErrors()) {
      recovery_ = expression->getExprLoc();
    }
    return addType(expression->getType());
  }

private:
  static std::vector<QualType> subobjectTypes(const CXXRecordDecl &record) {
    std::vector<QualType> types;
    for (const CXXBaseSpecifier &base : record.bases()) {
      types.push_back(base.getType());
    }
    for (const FieldDecl *field : record.fields()) {
      types.push_back(field->getType());
    }
    return types;
  }

  void addLayout(const CXXRecordDecl &record) {
    for (const QualType type : subobjectTypes(record)) {
      addType(type);
    }
  }

  void addVirtualMethods(const CXXRecordDecl &record) {
    if (!record.isDynamicClass()) {
      return;
    }
    for (const CXXMethodDecl *method : record.methods()) {
      if (method->isVirtual() && method->hasAttr<CUDADeviceAttr>()) {
        add(method);
      }
    }
  }

  bool add(const FunctionDecl *function) {
    // A kernel that is launched from this one runs on its own.
    if (function != nullptr && !function->hasAttr<CUDAGlobalAttr>()) {
      const FunctionDecl *definition = function->getDefinition();
      uses_.insert(definition != nullptr ? definition : function);
    }
    return true;
  }

  bool addValue(const ValueDecl *value) {
    if (const auto *variable = dyn_cast<VarDecl>(value)) {
      if (variable->hasGlobalStorage()) {
        const VarDecl *definition = variable->getDefinition();
        uses_.insert(definition != nullptr ? definition : variable);
      }
    } else if (withTypes_ && isa<EnumConstantDecl>(value)) {
      uses_.insert(cast<Decl>(value->getDeclContext()));
    }
    return add(dyn_cast<FunctionDecl>(value));
  }

  bool addDestructor(QualType type) {
    const auto *record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor()) {
      add(record->getDestructor());
    }
    return true;
  }

  bool addType(QualType type) {
    if (!withTypes_ || type.isNull()) {
      return true;
    }
    if (const auto *alias = type->getAs<TypedefType>()) {
      uses_.insert(alias->getDecl());
    }
    if (const ArrayType *array = type->getAsArrayTypeUnsafe()) {
      return addType(array->getElementType());
    }
    if (const auto *record = type->getAsCXXRecordDecl(); record && record->hasDefinition()) {
      uses_.insert(record->getDefinition());
    }
    return addType(type->getPointeeType());
  }

  DeclSet &uses_;
  clang::SourceLocation &recovery_;
  bool withTypes_;
};

} // namespace

std::string describe(const InputError &error) {
  return llvm::sys::path::filename(error.location.file).str() + ":" +
         std::to_string(error.location.line) + ": " + error.message;
}

DeviceCode::DeviceCode(const SourceManager &sources, const std::vector<CompileError> &errors)
    : sources_(sources), hasErrors_(!errors.empty()) {
  for (const CompileError &error : errors) {
    if (error.instance != nullptr) {
      errorsByInstance_.try_emplace(error.instance, &error);
    } else if (error.place.isValid()) {
      errorsByPlace_.emplace(sources.getDecomposedLoc(error.place), &error);
    }
  }
}

const DeviceCode::Uses &DeviceCode::usesOf(const Decl &declaration) {
  const auto [entry, isNew] = uses_.try_emplace(&declaration);
  Uses &uses = entry->second;
  if (isNew) {
    UseFinder finder(uses.declarations, uses.recovery, hasErrors_);
    finder.findIn(declaration);
    uses.callsIndirectly = finder.callsIndirectly;
  }
  return uses;
}

DeclSet DeviceCode::partsOf(const Decl &root) {
  DeclSet parts;
  parts.insert(&root);
  for (size_t next = 0; next < parts.size(); ++next) {
    parts.insert_range(usesOf(*parts[next]).declarations);
  }
  return parts;
}

bool DeviceCode::callsIndirectly(const DeclSet &parts) const {
  return llvm::any_of(parts, [&](const Decl *part) { return uses_.at(part).callsIndirectly; });
}

std::vector<const CompileError *> DeviceCode::errorsIn(SourceRange range) const {
  std::vector<const CompileError *> errors;
  if (range.isInvalid() || errorsByPlace_.empty()) {
    return errors;
  }
  const Place begin = sources_.getDecomposedExpansionLoc(range.getBegin());
  const Place end = sources_.getDecomposedLoc(sources_.getExpansionRange(range.getEnd()).getEnd());
  for (auto entry = errorsByPlace_.lower_bound(begin);
       entry != errorsByPlace_.end() && entry->first <= end; ++entry) {
    errors.push_back(entry->second);
  }
  return errors;
}

const CompileError *DeviceCode::errorIn(SourceRange range) const {
  const std::vector<const CompileError *> errors = errorsIn(range);
  return errors.empty() ? nullptr : errors.front();
}

const CompileError *DeviceCode::errorOf(const Decl &declaration) const {
  if (const CompileError *error = errorsByInstance_.lookup(declaration.getCanonicalDecl())) {
    return error;
  }
  const auto *record = dyn_cast<CXXRecordDecl>(&declaration);
  if (record == nullptr) {
    return errorIn(declaration.getSourceRange());
  }
  // An error in a method leaves the layout of its class as it is.
  if (const CXXRecordDecl *pattern = record->getTemplateInstantiationPattern()) {
    record = pattern;
  }
  for (const CompileError *error : errorsIn(record->getSourceRange())) {
    if (llvm::none_of(record->decls(), [&](const Decl *member) {
          return !isa<FieldDecl>(member) && !member->isImplicit() &&
                 llvm::is_contained(errorsIn(member->getSourceRange()), error);
        })) {
      return error;
    }
  }
  return nullptr;
}

std::optional<std::string> DeviceCode::findDamage(const DeclSet &parts) const {
  if (!hasErrors_) {
    return std::nullopt;
  }
  for (const Decl *part : parts) {
    if (const CompileError *error = errorOf(*part)) {
      return describe(error->report);
    }
  }
  for (const Decl *part : parts) {
    const clang::SourceLocation place =
        part->isInvalidDecl() ? part->getLocation() : uses_.find(part)->second.recovery;
    if (place.isValid()) {
      return describe({toSourceLocation(sources_, place), "uses a declaration that has an error"});
    }
  }
  return std::nullopt;
}

} // namespace smemlint::frontend
