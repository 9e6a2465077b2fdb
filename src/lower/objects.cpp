#include "lower/objects.h"

#include "lower/indirect_calls.h"
#include "lower/markers.h"
#include "lower/sites.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace smemlint::lower {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

constexpr uint64_t kPointerBytes = 8;

bool isPointer(const llvm::DIType &type) {
  return type.getTag() == dwarf::DW_TAG_pointer_type ||
         type.getTag() == dwarf::DW_TAG_reference_type ||
         type.getTag() == dwarf::DW_TAG_rvalue_reference_type;
}

/// What a typedef, a qualified type or an enumeration stands for; else `type`.
const llvm::DIType *underlying(const llvm::DIType *type) {
  if (const auto *derived = dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    return isPointer(*type) ? type : underlying(derived->getBaseType());
  }
  const auto *composite = dyn_cast_or_null<llvm::DICompositeType>(type);
  const bool isEnumeration = composite != nullptr && composite->getBaseType() != nullptr &&
                             composite->getTag() == dwarf::DW_TAG_enumeration_type;
  return isEnumeration ? underlying(composite->getBaseType()) : type;
}

Type::Kind kindOf(const llvm::DIBasicType &type) {
  switch (type.getEncoding()) {
  case dwarf::DW_ATE_boolean:
    return Type::Kind::Bool;
  case dwarf::DW_ATE_float:
    return Type::Kind::Float;
  case dwarf::DW_ATE_signed:
  case dwarf::DW_ATE_signed_char:
    return Type::Kind::Signed;
  default:
    return Type::Kind::Unsigned;
  }
}

uint64_t extentOf(const llvm::DINode *dimension) {
  const auto *range = dyn_cast<llvm::DISubrange>(dimension);
  const auto *count = range != nullptr
                          ? llvm::dyn_cast_if_present<llvm::ConstantInt *>(range->getCount())
                          : nullptr;
  return count != nullptr && !count->isNegative() ? count->getZExtValue() : 0;
}

int64_t lowerBoundOf(const llvm::DINode *dimension) {
  const auto *range = dyn_cast<llvm::DISubrange>(dimension);
  const auto *bound = range != nullptr
                          ? llvm::dyn_cast_if_present<llvm::ConstantInt *>(range->getLowerBound())
                          : nullptr;
  return bound != nullptr ? bound->getSExtValue() : 0;
}

std::string spell(const llvm::Type *type) {
  if (const auto *record = dyn_cast<llvm::StructType>(type)) {
    return record->hasName() ? record->getName().split('.').second.split('.').first.str() : "";
  }
  if (type->isIntegerTy()) {
    const unsigned bits = type->getIntegerBitWidth();
    return bits <= 8 ? "char" : bits <= 16 ? "short" : bits <= 32 ? "int" : "long long";
  }
  return type->isFloatTy() ? "float" : type->isDoubleTy() ? "double" : "";
}

const llvm::DILocalVariable *variableOf(const llvm::Argument &parameter) {
  const llvm::DISubprogram *function = parameter.getParent()->getSubprogram();
  if (function == nullptr) {
    return nullptr;
  }
  for (const llvm::DINode *node : function->getRetainedNodes()) {
    const auto *variable = dyn_cast<llvm::DILocalVariable>(node);
    if (variable != nullptr && variable->getArg() == parameter.getArgNo() + 1) {
      return variable;
    }
  }
  return nullptr;
}

/// Puts numbers in the place of functions, so that a table of them has bytes.
class FunctionNumbers final : public llvm::ValueMaterializer {
public:
  llvm::Value *materialize(llvm::Value *value) override {
    // LLVM reads an undefined pointer as zeros, and a null pointer not at all.
    if (isa<llvm::ConstantPointerNull>(value)) {
      return llvm::UndefValue::get(value->getType());
    }
    const auto *function = dyn_cast<llvm::Function>(value);
    if (function == nullptr) {
      return nullptr;
    }
    llvm::IntegerType *number = llvm::Type::getInt64Ty(value->getContext());
    return llvm::ConstantExpr::getIntToPtr(llvm::ConstantInt::get(number, addressOf(*function)),
                                           value->getType());
  }
};

std::vector<uint8_t> contentsOf(const llvm::GlobalVariable &global, uint64_t bytes) {
  if (!global.isConstant() || !global.hasDefinitiveInitializer()) {
    return {};
  }
  FunctionNumbers numbers;
  llvm::ValueToValueMapTy known;
  auto *copy = new llvm::GlobalVariable(
      const_cast<llvm::Module &>(*global.getParent()), global.getValueType(), /*isConstant=*/true,
      llvm::GlobalValue::PrivateLinkage,
      llvm::MapValue(global.getInitializer(), known, llvm::RF_None, nullptr, &numbers));
  const llvm::Constant *data = llvm::ReadByteArrayFromGlobal(copy, 0);
  copy->eraseFromParent();
  if (const auto *array = dyn_cast_or_null<llvm::ConstantDataArray>(data)) {
    return {array->getRawDataValues().bytes_begin(), array->getRawDataValues().bytes_end()};
  }
  return std::vector<uint8_t>(data != nullptr && data->isNullValue() ? bytes : 0);
}

} // namespace

uint32_t TypeTable::add(Type type) {
  types_.push_back(std::move(type));
  return types_.size() - 1;
}

uint32_t TypeTable::typeOf(const llvm::DIType *type) {
  const llvm::StringRef alias = type != nullptr ? type->getName() : "";
  type = underlying(type);
  if (type == nullptr) {
    return kNone;
  }
  if (const auto known = known_.find(type); known != known_.end()) {
    return known->second;
  }
  // A record may point to itself, so it has its index and size before its members.
  const uint32_t index = known_[type] = add({.bytes = type->getSizeInBits() / 8});
  Type described = describe(*type);
  if (described.name.empty() && described.kind == Type::Kind::Record) {
    described.name = alias;
  }
  types_[index] = std::move(described);
  return index;
}

Type TypeTable::describe(const llvm::DIType &type) {
  if (const auto *basic = dyn_cast<llvm::DIBasicType>(&type)) {
    return {kindOf(*basic), type.getName().str(), type.getSizeInBits() / 8};
  }
  if (const auto *pointer = dyn_cast<llvm::DIDerivedType>(&type)) {
    const uint32_t element = typeOf(pointer->getBaseType());
    const std::string name = element != kNone ? types_[element].name : "void";
    return {Type::Kind::Pointer, name + " *", kPointerBytes, element};
  }
  if (const auto *composite = dyn_cast<llvm::DICompositeType>(&type)) {
    return type.getTag() == dwarf::DW_TAG_array_type ? describeArray(*composite)
                                                     : describeRecord(*composite);
  }
  return {};
}

Type TypeTable::describeArray(const llvm::DICompositeType &array) {
  const uint32_t scalar = typeOf(array.getBaseType());
  if (scalar == kNone || array.getElements().empty()) {
    return {.bytes = array.getSizeInBits() / 8};
  }
  Type type{Type::Kind::Array, "", 0, scalar};
  std::string extents;
  for (unsigned dimension = array.getElements().size(); dimension-- > 0;) {
    const uint64_t extent = extentOf(array.getElements()[dimension]);
    extents.insert(0, "[" + (extent != 0 ? std::to_string(extent) : "") + "]");
    type.name = types_[scalar].name + extents;
    type.bytes = extent * types_[type.element].bytes;
    type.lowerBound = lowerBoundOf(array.getElements()[dimension]);
    if (dimension != 0) {
      type.element = add(type);
    }
  }
  return type;
}

Type TypeTable::describeRecord(const llvm::DICompositeType &record) {
  Type type{Type::Kind::Record, record.getName().str(), record.getSizeInBits() / 8};
  for (const llvm::DINode *node : record.getElements()) {
    const auto *member = dyn_cast_or_null<llvm::DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember() || member->isBitField() ||
        (member->getTag() != dwarf::DW_TAG_member &&
         member->getTag() != dwarf::DW_TAG_inheritance)) {
      continue;
    }
    if (const uint32_t memberType = typeOf(member->getBaseType()); memberType != kNone) {
      type.members.push_back({member->getName().str(), member->getOffsetInBits() / 8, memberType});
    }
  }
  return type;
}

uint32_t TypeTable::typeOf(llvm::Type *type) {
  if (const auto known = known_.find(type); known != known_.end()) {
    return known->second;
  }
  const uint32_t index = add(describe(type));
  return known_[type] = index;
}

Type TypeTable::describe(llvm::Type *type) {
  Type described{Type::Kind::Record, spell(type)};
  described.bytes = type->isSized() ? layout_.getTypeAllocSize(type).getFixedValue() : 0;
  if (type->isArrayTy()) {
    described.kind = Type::Kind::Array;
    described.element = typeOf(type->getArrayElementType());
    described.name = types_[described.element].name + "[]";
  } else if (type->isIntegerTy()) {
    described.kind = type->isIntegerTy(1) ? Type::Kind::Bool : Type::Kind::Signed;
  } else if (type->isFloatingPointTy()) {
    described.kind = Type::Kind::Float;
  } else if (type->isPointerTy()) {
    described.kind = Type::Kind::Pointer;
  }
  return described;
}

ObjectTable::ObjectTable(const llvm::Function &kernel, SourceIndex &sources, Program &program)
    : layout_(kernel.getDataLayout()), sources_(sources), objects_(program.objects),
      types_(layout_, program.types) {
  for (const llvm::Argument &parameter : kernel.args()) {
    objectOf(parameter);
  }
  program.parameterCount = kernel.arg_size();
}

uint32_t ObjectTable::objectOf(const llvm::Value &storage) {
  const auto [entry, isNew] = known_.try_emplace(&storage, objects_.size());
  if (isNew) {
    objects_.push_back(describe(storage));
  }
  return entry->second;
}

Object ObjectTable::describe(const llvm::Value &storage) {
  if (const auto *parameter = dyn_cast<llvm::Argument>(&storage)) {
    return describeParameter(*parameter);
  }
  if (const auto *global = dyn_cast<llvm::GlobalVariable>(&storage)) {
    return describeGlobal(*global);
  }
  if (const auto *local = dyn_cast<llvm::AllocaInst>(&storage)) {
    const uint64_t bytes = local->getAllocationSize(layout_).value_or(llvm::TypeSize::getZero());
    return {Space::Local, local->getName().str(), bytes,
            static_cast<uint32_t>(local->getAlign().value())};
  }
  return {Space::Global, llvm::demangle(storage.getName())};
}

Object ObjectTable::describeParameter(const llvm::Argument &parameter) {
  llvm::Type *type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
  Object object{Space::Parameter, parameter.getName().str(), layout_.getTypeAllocSize(type)};
  const llvm::MaybeAlign declared =
      parameter.hasByValAttr() ? parameter.getParamAlign() : std::nullopt;
  object.alignment = declared.value_or(layout_.getABITypeAlign(type)).value();
  if (const llvm::DILocalVariable *variable = variableOf(parameter)) {
    object.name = variable->getName();
    object.type = types_.typeOf(variable->getType());
    object.declaration = sources_.locate(variable->getFile(), variable->getLine());
  }
  if (object.type == kNone) {
    object.type = types_.typeOf(type);
  }
  return object;
}

Object ObjectTable::describeGlobal(const llvm::GlobalVariable &global) {
  const bool shared = global.getAddressSpace() == kSharedAddressSpace;
  llvm::Type *type = global.getValueType();
  Object object{shared ? Space::Shared : Space::Global, llvm::demangle(global.getName())};
  object.bytes = type->isSized() ? layout_.getTypeAllocSize(type).getFixedValue() : 0;
  object.alignment = global.getPointerAlignment(layout_).value();
  object.dynamic = shared && global.isDeclaration() && object.bytes == 0;
  llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1> notes;
  global.getDebugInfo(notes);
  if (!notes.empty()) {
    const llvm::DIGlobalVariable *variable = notes.front()->getVariable();
    object.name = variable->getName();
    object.type = types_.typeOf(variable->getType());
    object.declaration = sources_.locate(variable->getFile(), variable->getLine());
  }
  if (object.type == kNone) {
    object.type = types_.typeOf(type);
  }
  if (!shared) {
    object.contents = contentsOf(global, object.bytes);
    object.symbol = global.getName();
    return object;
  }
  if (global.hasInitializer() && global.getInitializer()->isNullValue()) {
    object.contents.resize(object.bytes);
  }
  for (const SharedVariable &variable : sources_.facts().sharedVariables) {
    if (variable.symbol == global.getName()) {
      object.name = variable.name;
      object.declaration = variable.declaration;
      object.dynamic &= !variable.forceStatic;
      break;
    }
  }
  return object;
}

} // namespace smemlint::lower
