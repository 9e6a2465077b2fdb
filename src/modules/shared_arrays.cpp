#include "modules/shared_arrays.h"

#include "smemlint/modules/foreign_ir.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>

namespace smemlint::modules {
namespace {

using namespace llvm;
using program::Language;

/// The first place in the user's code that names the variable, or calls a library that does.
SourceLocation findDeclaration(const GlobalVariable &variable, const LibraryTest &isLibrary) {
  SourceLocation first;
  SetVector<const User *> users(variable.user_begin(), variable.user_end());
  for (size_t index = 0; index < users.size(); ++index) {
    const Value *whole = users[index];
    if (const auto *instruction = dyn_cast<Instruction>(whole)) {
      const DILocation *place = instruction->getDebugLoc().get();
      while (place != nullptr && (place->getLine() == 0 || isLibrary(locate(*place).file))) {
        place = place->getInlinedAt();
      }
      if (place != nullptr) {
        first = first.file.empty() ? locate(*place) : std::min(first, locate(*place));
        continue;
      }
      whole = instruction->getFunction();
    }
    users.insert(whole->user_begin(), whole->user_end());
  }
  return first;
}

/// `tile`, from the line `tile = cuda.shared.array(...)`.
std::string assignedName(const SourceLocation &declaration) {
  static const Regex kAssignment(
      "^[[:space:]]*(@[^[:space:]]+[[:space:]]+|local[[:space:]]+)*([^]=:,.([:space:][]+)"
      "[[:space:]]*(:[^=]*)?=[^=]");
  const std::string line = sourceLine(declaration);
  SmallVector<StringRef, 4> parts;
  return kAssignment.match(line, &parts) ? parts[2].str() : "";
}

/// The variable's address, and all that is computed from it.
SetVector<Value *> addressesIn(GlobalVariable &variable) {
  SetVector<Value *> addresses;
  addresses.insert(&variable);
  for (size_t index = 0; index < addresses.size(); ++index) {
    for (User *user : addresses[index]->users()) {
      if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user)) {
        addresses.insert(user);
      }
    }
  }
  return addresses;
}

/// The type of its elements. An array of bytes has that of its accesses, if they all agree.
Type *elementOf(GlobalVariable &variable) {
  Type *declared = variable.getValueType();
  while (declared->isArrayTy()) {
    declared = declared->getArrayElementType();
  }
  SmallPtrSet<Type *, 2> accessed;
  for (Value *address : addressesIn(variable)) {
    for (User *user : address->users()) {
      if (getLoadStorePointerOperand(user) == address) {
        accessed.insert(getLoadStoreType(user));
      } else if (isa<AtomicRMWInst>(user)) {
        accessed.insert(user->getType());
      }
    }
  }
  const bool agree = accessed.size() == 1 && !(*accessed.begin())->isVectorTy();
  return declared->isIntegerTy(8) && agree ? *accessed.begin() : declared;
}

std::string defaultName(const Type &element, uint64_t bytes, Language language) {
  if (!element.isFloatingPointTy() && !element.isIntegerTy()) {
    return "";
  }
  const bool isFloat = element.isFloatingPointTy();
  const char *kind =
      language == Language::Julia ? (isFloat ? "Float" : "Int") : (isFloat ? "float" : "int");
  return kind + std::to_string(bytes * 8);
}

/// Splits `i * 16 + j * 2 + k` into its subscripts; empty if it has another form.
SmallVector<Value *, 4> subscriptsIn(Value *flat, ArrayRef<Dimension> dimensions) {
  using namespace PatternMatch;
  SmallVector<Value *, 4> subscripts;
  uint64_t stride = 1;
  for (size_t axis = dimensions.size(); axis-- > 0; stride *= dimensions[axis].extent) {
    Value *term = flat;
    if (axis != 0 && !match(flat, m_Add(m_Value(flat), m_Value(term)))) {
      return {};
    }
    if (stride != 1 && !match(term, m_Mul(m_Value(term), m_SpecificInt(stride)))) {
      return {};
    }
    subscripts.insert(subscripts.begin(), term);
  }
  return subscripts;
}

void restoreSubscripts(GlobalVariable &variable, Type *element, ArrayRef<Dimension> dimensions) {
  Type *array = element;
  for (const Dimension &dimension : reverse(dimensions)) {
    array = ArrayType::get(array, dimension.extent);
  }
  for (Value *address : addressesIn(variable)) {
    auto *step = dyn_cast<GetElementPtrInst>(address);
    if (step == nullptr || step->getSourceElementType() != element || step->getNumIndices() != 1 ||
        step->getPointerOperand()->stripPointerCasts() != &variable) {
      continue;
    }
    if (const auto subscripts = subscriptsIn(step->getOperand(1), dimensions);
        !subscripts.empty()) {
      IRBuilder<> builder(step);
      step->replaceAllUsesWith(subscript(builder, array, step->getPointerOperand(), subscripts));
    }
  }
}

} // namespace

SharedArrays::SharedArrays(Module &module, const Description &description,
                           const LibraryTest &isLibrary)
    : module_(module), description_(description) {
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != kSharedSpace) {
      continue;
    }
    // The hardware initialises no shared memory, whatever the IR says.
    if (variable.hasInitializer()) {
      variable.setInitializer(UndefValue::get(variable.getValueType()));
    }
    if (variable.getValueType()->isSized() && !variable.hasMetadata(LLVMContext::MD_dbg)) {
      declarations_.emplace_back(&variable, findDeclaration(variable, isLibrary));
    }
  }
}

Error SharedArrays::describe() {
  for (const auto &[index, array] : enumerate(description_.arrays)) {
    const GlobalVariable *variable = module_.getNamedGlobal(array.symbol);
    if (variable == nullptr || variable->getAddressSpace() != kSharedSpace) {
      return createStringError("'arrays[" + Twine(index) +
                               "].symbol': the module has no shared variable '" + array.symbol +
                               "'");
    }
  }
  for (const auto &[variable, declaration] : declarations_) {
    if (Error error = describe(*variable, declaration)) {
      return error;
    }
  }
  return Error::success();
}

Error SharedArrays::describe(GlobalVariable &variable, const SourceLocation &declaration) {
  const auto found =
      std::ranges::find(description_.arrays, variable.getName(), &ArrayDescription::symbol);
  ArrayDescription array = found != description_.arrays.end() ? *found : ArrayDescription{};
  Type *element = elementOf(variable);
  const uint64_t bytes = module_.getDataLayout().getTypeAllocSize(variable.getValueType());
  const uint64_t unit = std::max<uint64_t>(module_.getDataLayout().getTypeAllocSize(element), 1);
  if (array.shape.empty()) {
    array.shape = {bytes / unit};
  }
  const bool columnMajor =
      description_.language == Language::Julia || description_.language == Language::Fortran;
  std::vector<Dimension> dimensions;
  uint64_t cells = 1;
  for (const uint64_t extent : array.shape) {
    dimensions.insert(columnMajor ? dimensions.begin() : dimensions.end(),
                      {extent, columnMajor ? 1 : 0});
    cells = SaturatingMultiply(cells, extent);
  }
  if (cells != bytes / unit) {
    return createStringError("'arrays[" + Twine(found - description_.arrays.begin()) +
                             "].shape' has " + Twine(cells) + " elements, but '" + array.symbol +
                             "' has " + Twine(bytes / unit));
  }
  if (dimensions.size() > 1) {
    restoreSubscripts(variable, element, dimensions);
  }
  std::string name = array.name.empty() ? assignedName(declaration) : array.name;
  describeVariable(
      variable, name.empty() ? variable.getName().str() : name, declaration,
      DIBasicType::get(module_.getContext(), dwarf::DW_TAG_base_type,
                       array.element.empty() ? defaultName(*element, unit, description_.language)
                                             : array.element,
                       unit * 8, 0,
                       element->isFloatingPointTy() ? dwarf::DW_ATE_float : dwarf::DW_ATE_signed,
                       DINode::FlagZero),
      dimensions);
  return Error::success();
}

} // namespace smemlint::modules
