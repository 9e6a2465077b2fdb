#include "frontend/invocation.h"

#include "frontend/file_system.h"
#include "frontend/flags.h"
#include "frontend/paths.h"
#include "frontend/toolkit.h"
#include "frontend/torch.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>

namespace smemlint::frontend {
namespace {

using Arguments = std::vector<std::string>;

constexpr llvm::StringLiteral kToolkitMacros[] = {"_", "CUDA_", "NDEBUG"};

/// Adds what nvcc defines for a target that is specific to an architecture or to its family.
/// Clang knows no families, such as sm_100f: the architecture has all that its family has.
void addTarget(Arguments &arguments, std::string architecture) {
  const std::string number = std::to_string(architectureNumber(architecture));
  if (architecture.ends_with('a')) {
    arguments.push_back("-D__CUDA_ARCH_SPECIFIC__=" + number + "0");
  } else if (architecture.ends_with('f')) {
    arguments.push_back("-U__CUDA_ARCH_FEAT_SM" + number + "_ALL");
    architecture.back() = 'a';
  }
  if (architecture.ends_with('a')) {
    arguments.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + number + "0");
  }
  arguments.push_back("--cuda-gpu-arch=" + architecture);
}

void addDevicePass(Arguments &arguments, const CompileCommand &command) {
  const auto target = command.targets.find(command.architecture);
  addTarget(arguments, target != command.targets.end() ? target->second : command.architecture);
  // The prelude and the include folders are ours, so that Clang need not recognise the toolkit.
  arguments.insert(arguments.end(),
                   {"-x", "cuda", "--cuda-device-only", "-nocudalib", "-nocudainc",
                    "--cuda-path=" + kBuiltinFolder.str(), "--cuda-feature=+ptx88",
                    "-fuse-cuid=none", "-O1", "-fno-finite-loops", "-fno-strict-return",
                    "-fgnu-keywords", "-include", kPrelude.str(), "-include", kMacroFile.str()});
  for (const char *option : {"-target-sdk-version=12.9", "-disable-llvm-passes",
                             "-debug-info-kind=limited", "-disable-lifetime-markers"}) {
    arguments.insert(arguments.end(), {"-Xclang", option});
  }
}

/// PyTorch's headers come from the flags, or else from an installation, or else from us.
void addTorch(Arguments &arguments) {
  if (llvm::any_of(arguments, holdsTorchHeaders)) {
    return;
  }
  const std::vector<std::string> installed = installedTorchFolders();
  for (const std::string &folder :
       installed.empty() ? Arguments{kStandInFolder.str()} : installed) {
    arguments.insert(arguments.end(), {"-idirafter", folder});
  }
}

/// Takes out the macros that are not meant for the toolkit, and returns them as directives. Clang's
/// CUDA headers use names such as `N`, and one precompiled prelude should serve many commands.
std::string takeLateMacros(Arguments &flags) {
  std::string text;
  llvm::erase_if(flags, [&](llvm::StringRef flag) {
    const bool defines = flag.consume_front("-D");
    if ((!defines && !flag.consume_front("-U")) ||
        llvm::any_of(kToolkitMacros, [&](auto prefix) { return flag.starts_with(prefix); })) {
      return false;
    }
    const auto [name, value] = flag.split('\n').first.split('=');
    text += defines ? ("#define " + name + " " + (flag.contains('=') ? value : "1")).str()
                    : ("#undef " + name).str();
    text += "\n\n"; // The second is in case the value ends with a backslash.
    return true;
  });
  return text;
}

Arguments driverArguments(const CompileCommand &command, const std::string &toolkit) {
  const std::string resources = clangResourceFolder();
  // The driver looks for the C++ library around the place where it believes itself to be.
  Arguments arguments = {absolutePath("../../../bin/clang++", resources),
                         "-resource-dir=" + resources,
                         "--no-default-config",
                         "-fsyntax-only",
                         "-Wno-everything",
                         "-ferror-limit=0",
                         "-fno-spell-checking",
                         "-fbracket-depth=2048",
                         "-fdebug-compilation-dir=/",
                         "-fcoverage-compilation-dir=/"};
  if (command.hostOnly) {
    arguments.insert(arguments.end(),
                     {"-x", llvm::StringRef(command.file).ends_with(".c") ? "c" : "c++"});
  } else {
    addDevicePass(arguments, command);
  }
  if (command.file.ends_with(".hip")) {
    arguments.insert(arguments.end(), {"-include", "hip/hip_runtime.h"}); // As hipcc does.
  }
  llvm::append_range(arguments, command.flags);
  arguments.insert(arguments.end(), {"-isystem", kShimFolder.str()});
  for (const std::string &folder : toolkitIncludeFolders(toolkit)) {
    if (!llvm::StringRef(folder).ends_with("/cccl")) {
      arguments.push_back("-DSMEMLINT_CUDA_H=\"" + folder + "/cuda.h\"");
    }
    // Moving the C library's folder forward would break the C++ library's `#include_next`.
    if (folder != "/usr/include") {
      arguments.insert(arguments.end(), {"-isystem", folder});
    }
  }
  addTorch(arguments);
  arguments.insert(arguments.end(), {"-idirafter", kFallbackFolder.str(), kPrelude.str()});
  return arguments;
}

CompilerIdentity identityFor(const CompileCommand &command, const std::string &toolkit) {
  CompilerIdentity identity{
      !command.builtWithClang,
      llvm::none_of(command.flags,
                    [](llvm::StringRef flag) { return flag.split('=').first == "-D__CUDA__"; }),
      toolkitIncludeFolders(toolkit)};
  identity.platformFolders.push_back(clangResourceFolder());
  return identity;
}

} // namespace

llvm::Expected<Invocation> makeInvocation(CompileCommand command, const std::string &toolkit) {
  std::string macros = command.hostOnly ? "" : takeLateMacros(command.flags);
  const Arguments arguments = driverArguments(command, toolkit);
  std::vector<const char *> pointers;
  pointers.reserve(arguments.size());
  for (const std::string &argument : arguments) {
    pointers.push_back(argument.c_str());
  }

  clang::DiagnosticOptions diagnosticOptions;
  clang::TextDiagnosticBuffer messages;
  Arguments expanded;
  clang::CreateInvocationOptions options;
  options.Diags = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      clang::DiagnosticIDs::create(), diagnosticOptions, &messages, /*ShouldOwnClient=*/false);
  options.CC1Args = &expanded;
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(pointers, options);
  if (messages.err_begin() != messages.err_end()) {
    return llvm::createStringError(messages.err_begin()->second);
  }
  if (!invocation) {
    return llvm::createStringError("Clang does not accept this file's flags");
  }

  // The prelude stood in for the file, to keep the file's name out of the signature.
  clang::FrontendOptions &frontend = invocation->getFrontendOpts();
  frontend.Inputs = {clang::FrontendInputFile(command.file, frontend.Inputs.front().getKind())};
  frontend.DisableFree = false;
  invocation->getCodeGenOpts().MainFileName = llvm::sys::path::filename(command.file).str();
  invocation->getCodeGenOpts().DebugCompilationDir = absolutePath("."); // For names in `#line`.
  invocation->getDiagnosticOpts().ShowCarets = false; // Or Clang prints a count of its errors.
  CompilerIdentity identity = identityFor(command, toolkit);
  expanded.emplace_back(identity.asNvcc ? "nvcc" : "clang");
  return Invocation{std::move(invocation), std::move(expanded), std::move(macros),
                    std::move(identity)};
}

} // namespace smemlint::frontend
