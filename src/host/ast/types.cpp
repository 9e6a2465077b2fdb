#include "host/ast/ast_code.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

namespace smemlint::host {
namespace {

constexpr size_t kMaxLeaves = 400;
constexpr uint64_t kMaxArrayLeaves = 32;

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

} // namespace

Api apiByType(clang::QualType callee) {
  constexpr unsigned kTiledEncoderParameters = 12;
  const auto *signature = (callee->isPointerType() ? callee->getPointeeType() : callee)
                              ->getAs<clang::FunctionProtoType>();
  if (signature == nullptr || signature->getNumParams() < kTiledEncoderParameters) {
    return Api::None;
  }
  const clang::CXXRecordDecl *map = signature->getParamType(0)->getPointeeCXXRecordDecl();
  if (map == nullptr || nameOf(*map) != "CUtensorMap_st" ||
      !signature->getParamType(1)->isEnumeralType()) {
    return Api::None;
  }
  return signature->getNumParams() == kTiledEncoderParameters ? Api::EncodeTiled
                                                              : Api::EncodeIm2col;
}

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
    result.ownsMemory = type.isDestructedType() != clang::QualType::DK_none;
    if (!addLibraryLeaves(result, type->getAsCXXRecordDecl())) {
      addLeaves(result, type);
    }
  } else {
    result = scalarType(context_, type, bytes);
  }
  return &result;
}

/// For the classes of libraries whose contents the interpreter keeps in a way of its own.
bool AstCode::addLibraryLeaves(Type &aggregate, const clang::CXXRecordDecl *record) {
  if (record == nullptr || !context_.getSourceManager().isInSystemHeader(record->getLocation())) {
    return false;
  }
  aggregate.name = nameOf(*record);
  if (aggregate.name == "CUtensorMap_st") {
    aggregate.leaves = {{0, &kBoxType}};
    return true;
  }
  const auto *instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (instance == nullptr) {
    return false;
  }
  const auto first = [&] { return instance->getTemplateArgs()[0].getAsType(); };
  if (aggregate.name == "vector" && record->isInStdNamespace()) {
    aggregate.element = typeOf(first());
    aggregate.leaves = {{0, &kPointerType, ".data()"}, {kVectorSize, &kSizeType, ".size()"}};
  } else if (aggregate.name == "__normal_iterator") {
    aggregate.element = typeOf(first()->getPointeeType());
    aggregate.leaves = {{0, &kPointerType}};
  } else if (aggregate.name == "function" && record->isInStdNamespace()) {
    aggregate.leaves = {{0, &kPointerType}, {kBoundObject, &kPointerType}};
  }
  return !aggregate.leaves.empty();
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

} // namespace smemlint::host
