#pragma once

#include <llvm/ADT/StringRef.h>

namespace smemlint::frontend {

struct NvccOption {
  enum class Kind : uint8_t {
    Ignored,
    IgnoredWithValue,
    Defines,  ///< Defines the macro `clang`.
    Macros,   ///< A comma list; `clang` is the flag for each.
    Paths,    ///< Likewise.
    Joined,   ///< The value goes behind `clang`.
    Language, ///< `-x`
    Architectures,
    Relocatable,
    HostOptions,
    OptionsFiles,
  };
  llvm::StringRef longName;
  llvm::StringRef shortName;
  Kind kind = Kind::Ignored;
  llvm::StringRef clang;

  [[nodiscard]] bool takesValue() const { return kind != Kind::Ignored && kind != Kind::Defines; }
};

/// The option spelt `name`, such as `--gpu-architecture` or `-arch`; null if nvcc has none.
const NvccOption *findNvccOption(llvm::StringRef name);

} // namespace smemlint::frontend
