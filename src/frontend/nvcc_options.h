#pragma once

#include <llvm/ADT/StringRef.h>

namespace smemlint::frontend {

struct NvccOption {
  enum class Kind : uint8_t {
    Ignored,
    IgnoredWithValue,
    IgnoredWithWord, ///< nvcc's takes a value, and the host compiler's of that name takes none.
    Defines,         ///< Defines the macro `clang`.
    Macros,          ///< A comma list; `clang` is the flag for each.
    Paths,           ///< Likewise.
    Joined,          ///< The value goes behind `clang`.
    Language,        ///< `-x`
    Architectures,   ///< `-arch`, whose macros the code sees.
    Codes,           ///< `-code`, the GPUs that it is assembled for.
    Pairs,           ///< `-gencode`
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
