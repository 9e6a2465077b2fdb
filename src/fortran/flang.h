#pragma once

#include "fortran/markers.h"
#include "fortran/source/project.h"

#include <llvm/Support/Error.h>

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace smemlint::fortran {

/// Lines that were left out so that the rest of their file compiles.
struct Omission {
  Lines lines;
  InputError cause;
};

struct Compilation {
  std::unique_ptr<llvm::Module> module; ///< Null for a file with neither device code nor launches.
  std::vector<Omission> omissions;
  std::optional<InputError> failure; ///< Why none of it compiles.
};

/// Runs Flang in a scratch folder, which holds the modules compiled so far.
class Flang {
public:
  /// Fails, with what to install, if there is no Flang.
  static llvm::Expected<std::unique_ptr<Flang>> start(const frontend::CompileCommand &command);

  Flang(std::string program, std::string folder, std::vector<std::string> flags);
  Flang(const Flang &) = delete;
  Flang &operator=(const Flang &) = delete;
  ~Flang();

  Compilation compile(const Source &source, Symbols &symbols, llvm::LLVMContext &context);

private:
  /// These return Flang's errors, of which there are none if it succeeded.
  std::vector<InputError> run(std::vector<std::string> arguments);
  std::vector<InputError> analyse(const Source &source, const std::string &text, bool wantsCode);
  llvm::Expected<std::unique_ptr<llvm::Module>> generateIr(const Source &source, Symbols &symbols,
                                                           llvm::LLVMContext &context);
  [[nodiscard]] std::string pathOf(llvm::StringRef name) const;

  std::string program_;
  std::string folder_;
  std::vector<std::string> flags_;
};

} // namespace smemlint::fortran
