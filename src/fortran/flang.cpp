#include "fortran/flang.h"

#include "fortran/cudafor.h"
#include "fortran/fir/rewrite.h"
#include "smemlint/modules/foreign_ir.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>

namespace smemlint::fortran {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

constexpr StringRef kCopy = "source.CUF";
constexpr StringRef kHlfir = "cuda.mlir";
constexpr int kMostAttempts = 8;

llvm::Expected<std::string> findFlang() {
  if (const char *chosen = std::getenv("SMEMLINT_FLANG")) {
    if (fs::can_execute(chosen)) {
      return chosen;
    }
    return llvm::createStringError("SMEMLINT_FLANG names '" + StringRef(chosen) +
                                   "', which is not a program; CUDA Fortran needs Flang 22");
  }
  for (const auto &found : {llvm::sys::findProgramByName("flang", {SMEMLINT_LLVM_TOOLS}),
                            llvm::sys::findProgramByName("flang-22")}) {
    if (found) {
      return *found;
    }
  }
  return llvm::createStringError(
      "CUDA Fortran needs Flang 22: install Debian's flang-22 or conda-forge's flang=22, and if it "
      "is not on the path as flang-22, name it in SMEMLINT_FLANG");
}

std::string readText(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

llvm::Error writeText(const std::string &path, StringRef text) {
  return llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
    stream << text;
    return llvm::Error::success();
  });
}

std::vector<InputError> errorsIn(StringRef output) {
  static const llvm::Regex kError("^(.+):([0-9]+):([0-9]+)\\)?: error: (.*)$");
  std::vector<InputError> errors;
  for (const StringRef line : llvm::split(output, '\n')) {
    if (llvm::SmallVector<StringRef, 5> parts; kError.match(line, &parts)) {
      parts[1].consume_front("loc(");
      llvm::SmallString<256> path(parts[1].trim('"'));
      std::ignore = fs::make_absolute(path);
      llvm::sys::path::remove_dots(path, true);
      InputError &error = errors.emplace_back(InputError{{std::string(path)}, parts[4].str()});
      llvm::to_integer(parts[2], error.location.line);
      llvm::to_integer(parts[3], error.location.column);
    }
  }
  return errors;
}

/// NVIDIA's compiler knows its device procedures without `use cudafor`.
std::string withDeviceProcedures(StringRef text) {
  static const llvm::Regex kModule("^[ \t]*module[ \t]+[[:alnum:]_]+[ \t\r]*(!.*)?$",
                                   llvm::Regex::IgnoreCase);
  static const llvm::Regex kNeed("__shfl|syncwarp|cooperative_groups", llvm::Regex::IgnoreCase);
  if (!kNeed.match(text)) {
    return text.str();
  }
  std::string result;
  for (const StringRef line : llvm::split(text, '\n')) {
    result += kModule.match(line) ? line.split('!').first.rtrim().str() + "; use smemlint_device\n"
                                  : line.str() + "\n";
  }
  return result;
}

std::string mlirString(StringRef text) {
  std::string result = "\"";
  llvm::raw_string_ostream stream(result);
  llvm::printEscapedString(text, stream);
  return result + "\"";
}

} // namespace

llvm::Expected<std::unique_ptr<Flang>> Flang::start(const frontend::CompileCommand &command) {
  llvm::Expected<std::string> program = findFlang();
  if (!program) {
    return program.takeError();
  }
  llvm::SmallString<128> folder;
  if (const std::error_code error = fs::createUniqueDirectory("smemlint-fortran", folder)) {
    return llvm::createStringError("cannot make a temporary folder: " + error.message());
  }
  // The user's folders come last: the modules there are those of another compiler.
  std::vector<std::string> flags{"-I" + std::string(folder)};
  for (const StringRef flag : {"-I", "-D", "-U", "-fdefault-"}) {
    for (const std::string &value : valuesOf(flag, command.flags)) {
      flags.push_back(flag.str() + value);
    }
  }
  auto flang = std::make_unique<Flang>(*program, std::string(folder), std::move(flags));
  const std::vector<InputError> errors = flang->analyse({}, kCudafor.str(), /*wantsCode=*/false);
  if (!errors.empty()) {
    return llvm::createStringError("'" + *program + "' does not compile CUDA Fortran as Flang 22 " +
                                   "does: " + errors.front().message);
  }
  return flang;
}

Flang::Flang(std::string program, std::string folder, std::vector<std::string> flags)
    : program_(std::move(program)), folder_(std::move(folder)), flags_(std::move(flags)) {}

Flang::~Flang() { std::ignore = fs::remove_directories(folder_); }

Compilation Flang::compile(const Source &source, Symbols &symbols, llvm::LLVMContext &context) {
  const Outline &outline = source.outline;
  const bool wantsCode = outline.hasDeviceCode || !outline.launches.empty() || outline.includes;
  const std::string text = withDeviceProcedures(source.text);
  Compilation result;
  std::vector<Lines> omitted;
  std::vector<InputError> errors = analyse(source, text, wantsCode);
  result.failure = errors.empty() ? std::nullopt : std::optional(errors.front());
  for (int attempt = 1; !errors.empty(); ++attempt) {
    const size_t before = omitted.size();
    for (const InputError &error : errors) {
      const unsigned line = error.location.line;
      if (error.location.file == source.path &&
          llvm::none_of(omitted, [&](const Lines &lines) { return lines.contains(line); })) {
        omitted.push_back(source.outline.damagedBy(line));
        result.omissions.push_back({omitted.back(), error});
      }
    }
    if (omitted.size() == before || attempt == kMostAttempts) {
      return result;
    }
    errors = analyse(source, blanked(text, omitted), wantsCode);
  }
  result.failure.reset();
  if (llvm::Error error = wantsCode ? generateIr(source, symbols, context).moveInto(result.module)
                                    : llvm::Error::success()) {
    result.failure = {{source.path}, llvm::toString(std::move(error))};
  }
  return result;
}

std::vector<InputError> Flang::run(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program_, "-fc1"});
  const std::string log = pathOf("log");
  std::ignore = fs::remove(log);
  std::string problem;
  const int status = llvm::sys::ExecuteAndWait(
      program_, std::vector<StringRef>(arguments.begin(), arguments.end()), std::nullopt,
      {StringRef(), StringRef(log), StringRef(log)},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &problem);
  if (status == 0) {
    return {};
  }
  const std::string output = readText(log);
  std::vector<InputError> errors = errorsIn(output);
  if (errors.empty()) {
    errors.push_back({{},
                      "Flang failed: " +
                          (output.empty() ? problem : StringRef(output).split('\n').first.str())});
  }
  return errors;
}

std::vector<InputError> Flang::analyse(const Source &source, const std::string &text,
                                       bool wantsCode) {
  const std::string copy = pathOf(kCopy);
  if (llvm::Error error = writeText(copy, text)) {
    return {{{source.path}, llvm::toString(std::move(error))}};
  }
  std::vector<std::string> arguments{"-x", "cuda", "-cpp", "-w", "-module-dir", folder_, copy};
  llvm::append_range(arguments, flags_);
  if (!source.path.empty()) {
    arguments.push_back("-I" + llvm::sys::path::parent_path(source.path).str());
  }
  if (wantsCode) {
    arguments.insert(arguments.end(),
                     {"-emit-hlfir", "-o", pathOf(kHlfir), "-mmlir", "--mlir-print-op-generic",
                      "-mmlir", "--mlir-print-debuginfo", "-mmlir", "--mlir-print-local-scope"});
  } else {
    arguments.emplace_back("-fsyntax-only");
  }
  std::vector<InputError> errors = run(std::move(arguments));
  for (InputError &error : errors) {
    if (error.location.file.empty() || fs::equivalent(error.location.file, copy)) {
      error.location.file = source.path;
    }
  }
  return errors;
}

llvm::Expected<std::unique_ptr<llvm::Module>>
Flang::generateIr(const Source &source, Symbols &symbols, llvm::LLVMContext &context) {
  const std::string rewritten = rewriteCudaOperations(readText(pathOf(kHlfir)), symbols);
  const std::string plain = pathOf("plain.mlir");
  const std::string ir = pathOf("plain.ll");
  if (llvm::Error error =
          writeText(plain, llvm::join(llvm::split(rewritten, mlirString(pathOf(kCopy))),
                                      mlirString(source.path)))) {
    return error;
  }
  // At -O1 Flang turns array syntax into loops. LLVM's passes, which assume no races, do not run.
  const std::vector<InputError> errors =
      run({"-emit-llvm", "-O1", "-mllvm", "-opt-bisect-limit=0", "-mllvm",
           "-opt-bisect-verbose=false", "-mmlir", "--disable-external-name-interop",
           "-debug-info-kind=standalone", plain, "-o", ir});
  if (!errors.empty()) {
    return llvm::createStringError(errors.front().message);
  }
  return modules::readIr(ir, context);
}

std::string Flang::pathOf(StringRef name) const { return folder_ + "/" + name.str(); }

} // namespace smemlint::fortran
