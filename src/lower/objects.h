#pragma once

#include "smemlint/program/program.h"

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class Argument;
class DataLayout;
class DICompositeType;
class DIType;
class Function;
class GlobalVariable;
class Type;
class Value;
} // namespace llvm

namespace smemlint::lower {

using namespace program;

class SourceIndex;

/// Fills Program::types.
class TypeTable {
public:
  TypeTable(const llvm::DataLayout &layout, std::vector<Type> &types)
      : layout_(layout), types_(types) {}

  uint32_t typeOf(const llvm::DIType *type);
  /// For variables with no debug information, such as `extern` ones. Members have no names.
  uint32_t typeOf(llvm::Type *type);

private:
  uint32_t add(Type type);
  Type describe(const llvm::DIType &type);
  Type describeArray(const llvm::DICompositeType &array);
  Type describeRecord(const llvm::DICompositeType &record);
  Type describe(llvm::Type *type);

  const llvm::DataLayout &layout_;
  std::vector<Type> &types_;
  llvm::DenseMap<const void *, uint32_t> known_;
};

/// Fills Program::objects: first the parameters, then whatever the kernel turns out to use.
class ObjectTable {
public:
  ObjectTable(const llvm::Function &kernel, SourceIndex &sources, Program &program);

  /// `storage` is a parameter, an `alloca` or a global.
  uint32_t objectOf(const llvm::Value &storage);

private:
  Object describe(const llvm::Value &storage);
  Object describeParameter(const llvm::Argument &parameter);
  Object describeGlobal(const llvm::GlobalVariable &global);

  const llvm::DataLayout &layout_;
  SourceIndex &sources_;
  std::vector<Object> &objects_;
  TypeTable types_;
  llvm::DenseMap<const llvm::Value *, uint32_t> known_;
};

} // namespace smemlint::lower
