#include "smemlint/frontend/parse.h"

#include "frontend/device_code.h"
#include "frontend/doomed_parse.h"
#include "frontend/includers.h"
#include "frontend/library_watch.h"
#include "frontend/paths.h"
#include "frontend/precompiled.h"
#include "frontend/repairs.h"
#include "frontend/unit_reader.h"
#include "frontend/unused_templates.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/ConvertUTF.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

constexpr size_t kMaxReportedErrors = 20;
constexpr size_t kMostIncluders = 3;
/// One repair may bring the next error to light.
constexpr unsigned kMostRepairRounds = 5;
/// The name that the lines added for `--instantiate` go by.
constexpr llvm::StringLiteral kInstantiations = "/smemlint-builtin/--instantiate";

/// Reports each header that is missing, and lets the parse go on without it.
class MissingHeaders : public clang::PPCallbacks {
public:
  MissingHeaders(const clang::SourceManager &sources, ParsedUnit &unit)
      : sources_(sources), unit_(unit) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, StringRef,
                          StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (!file && seen_.insert(name).second) {
      unit_.errors.push_back({toSourceLocation(sources_, hash), "'" + name.str() + "' not found"});
      unit_.notices.push_back("header '" + name.str() +
                              "' not found, so kernels that need it are skipped; name its folder "
                              "with '-- -I FOLDER', or a compilation database with -p");
    }
  }

private:
  const clang::SourceManager &sources_;
  ParsedUnit &unit_;
  llvm::StringSet<> seen_;
};

/// One of the parses of a file.
struct Attempt {
  ParseRequest request;
  Shortcuts shortcuts;
  unsigned repairRounds = 0;
  bool mayBeCutShort = true;
};

class ParseAction : public clang::ASTFrontendAction {
public:
  ParseAction(const Attempt &attempt, llvm::LLVMContext &context, SourceFileSystem &files,
              const CompilerIdentity &identity, const Precompiled &precompiled, size_t leadingBytes,
              ErrorLog &log, ParsedUnit &unit)
      : attempt_(attempt), context_(context), files_(files), identity_(identity),
        precompiled_(precompiled), leadingBytes_(leadingBytes), log_(log), unit_(unit),
        dialect_(log, identity) {}

  IncludeLog includes;
  std::optional<Attempt> retry; ///< Set if the file must be parsed again, and nothing was read.
  bool finished = false;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef) override {
    return dialect_.attach(compiler);
  }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.SetSuppressIncludeNotFoundError(true);
    preprocessor.addPPCallbacks(
        std::make_unique<MissingHeaders>(compiler.getSourceManager(), unit_));
    includes.attach(preprocessor, leadingBytes_);
    RemovedCode removed;
    removed.attach(preprocessor);
    dialect_.includes = &includes;
    if (precompiled_.hasLibraries) {
      watchLibraries(preprocessor, identity_, dialect_.abandoned);
    }
    compiler.createSema(clang::TU_Complete, nullptr);
    log_.sema = &compiler.getSema();
    watchInstantiations(compiler.getSema(), log_);
    SourceEdits edits(compiler, identity_, attempt_.request.command.directory);
    if (identity_.asNvcc && compiler.getLangOpts().CUDA &&
        attempt_.repairRounds < kMostRepairRounds) {
      dialect_.edits = &edits;
      log_.observer = [&](const clang::Diagnostic &diagnostic) {
        repairSyntax(diagnostic, compiler.getSema(), edits);
        repairExecutionSpace(diagnostic, compiler.getSema(), edits);
      };
    }
    if (attempt_.mayBeCutShort) {
      cutShortIf(
          compiler.getSema(),
          [&] {
            return !hasOnlyUnusedErrors() &&
                   (!edits.empty() || (!log_.errors.empty() && withFewerShortcuts()));
          },
          cutShort_);
    }
    ASTFrontendAction::ExecuteAction();
    log_.sema = nullptr;
    dialect_.edits = nullptr;
    dialect_.finish();
    // A run's templates need not all be in each of its files.
    llvm::erase_if(log_.errors, [](const CompileError &error) {
      return error.report.location.file == kInstantiations &&
             error.id != clang::diag::err_addr_ovl_no_viable &&
             error.id != clang::diag::err_ovl_unresolvable;
    });
    retry = withFewerShortcuts();
    if (!retry && hasOnlyUnusedErrors()) {
      log_.errors.clear();
    } else if (!retry) {
      retry = repaired(edits);
    }
    if (cutShort_ && !retry) {
      retry = attempt_;
      retry->mayBeCutShort = false;
    }
    if (retry) {
      return;
    }

    if (preprocessor.isMacroDefined("SMEMLINT_HIP_NAMES")) {
      unit_.notices.emplace_back("HIP code is checked as for NVIDIA's GPUs, with 32-lane warps; "
                                 "nothing is said of wavefronts of 64");
    }
    if (preprocessor.isMacroDefined("SMEMLINT_TORCH_STAND_INS")) {
      unit_.notices.emplace_back(
          "PyTorch's headers were not found, so stand-ins are used, in which sizes are unknown; "
          "activate an environment that has PyTorch, or name its folders with '-- -I FOLDER'");
    }
    if (!precompiled_.hasUserCode) {
      // Whoever walks the unit would load every declaration of the libraries, only to skip it.
      compiler.getASTContext().getTranslationUnitDecl()->setHasExternalLexicalStorage(false);
    }
    readUnit({attempt_.request, compiler, context_, dialect_, removed, log_.errors}, unit_);
    finished = true;
  }

  /// Another parse takes as long again, and is not worth it for code that nothing uses.
  [[nodiscard]] bool hasOnlyUnusedErrors() const {
    return !log_.errors.empty() && !dialect_.needsEdits &&
           llvm::all_of(log_.errors, [](const CompileError &error) {
             return error.unusedPattern != nullptr && !error.unusedPattern->isInvalidDecl();
           });
  }

  /// Reading system headers early may have changed the parse.
  [[nodiscard]] std::optional<Attempt> withFewerShortcuts() const {
    Attempt next = attempt_;
    if (dialect_.abandoned ||
        (precompiled_.hasLibraries &&
         llvm::any_of(log_.errors, std::mem_fn(&CompileError::clashesWithPrecompiled)))) {
      next.shortcuts.libraries = false;
    } else if (precompiled_.hoisted &&
               (!log_.errors.empty() || !unit_.errors.empty() ||
                !llvm::is_contained(includes.entries, *precompiled_.hoisted))) {
      next.shortcuts.hoisting = false;
    } else {
      return std::nullopt;
    }
    return next;
  }

  [[nodiscard]] std::optional<Attempt> repaired(const SourceEdits &edits) const {
    std::map<std::string, std::string> texts = edits.apply(files_);
    if (texts.empty()) {
      return std::nullopt;
    }
    // Repaired text must not take the place of the real one in a precompiled header.
    Attempt next{attempt_.request,
                 {attempt_.shortcuts.libraries, false, false},
                 attempt_.repairRounds + 1,
                 /*mayBeCutShort=*/false};
    next.request.keepPreamble = false;
    texts.merge(next.request.buffers);
    next.request.buffers = std::move(texts);
    return next;
  }

  const Attempt &attempt_;
  llvm::LLVMContext &context_;
  SourceFileSystem &files_;
  const CompilerIdentity &identity_;
  const Precompiled &precompiled_;
  size_t leadingBytes_;
  ErrorLog &log_;
  ParsedUnit &unit_;
  Dialect dialect_;
  bool cutShort_ = false;
};

llvm::Expected<std::string> readSource(const std::string &path, SourceFileSystem &files) {
  const auto buffer = files.getBufferForFile(path);
  if (!buffer) {
    return llvm::createStringError("cannot read the file: " + buffer.getError().message());
  }
  const StringRef text = (*buffer)->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}) ||
      text.take_front(2).contains('\0')) {
    return llvm::createStringError("the file is saved as UTF-16 or UTF-32; save it as UTF-8");
  }
  if (text.contains('\0')) {
    return llvm::createStringError("the file holds NUL bytes, so it is not source text");
  }
  return text.str();
}

/// Blanks out what is precompiled, so that every position stays as it is.
void blankOut(std::string &text, size_t bytes) {
  std::replace_if(
      text.begin(), text.begin() + bytes, [](char byte) { return byte != '\n' && byte != '\r'; },
      ' ');
}

std::string instantiationText(const std::vector<std::string> &instances) {
  std::string text;
  for (const auto &[index, instance] : llvm::enumerate(instances)) {
    text += "\n\n#line 1 \"" + kInstantiations.str() + "\"\nvoid smemlintInstance" +
            std::to_string(index) + "() { (void)&" + instance + "; }\n";
  }
  return text;
}

void reportErrors(const ErrorLog &log, const ParseRequest &request, ParsedUnit &unit) {
  std::set<std::pair<SourceLocation, std::string>> seen;
  for (const CompileError &error : log.errors) {
    InputError report = error.report;
    if (report.location.file == kInstantiations) {
      report.message = "--instantiate: " + report.message;
    }
    if (report.location.file.empty() || report.location.file.starts_with(kBuiltinFolder)) {
      report.location = {request.command.file};
    }
    if (seen.size() < kMaxReportedErrors && seen.emplace(report.location, report.message).second) {
      unit.errors.push_back(std::move(report));
    }
  }
}

/// A file that is parsed again takes twice as long.
void traceRetry(const ErrorLog &log, const Attempt &next) {
  if (std::getenv("SMEMLINT_TIMING") != nullptr) {
    llvm::errs() << "timing: parsing " << next.request.command.file << " again"
                 << (next.shortcuts.libraries ? "" : " without common libraries") << ", after "
                 << (log.errors.empty() ? "no error" : describe(log.errors.front().report)) << '\n';
  }
}

/// Returns how to parse the file again, if that is needed.
llvm::Expected<std::optional<Attempt>>
parseInto(ParsedUnit &unit, const Attempt &attempt, llvm::LLVMContext &context,
          const llvm::IntrusiveRefCntPtr<SourceFileSystem> &files) {
  const ParseRequest &request = attempt.request;
  const std::string &path = request.command.file;
  llvm::Expected<std::string> text = readSource(path, *files);
  if (!text) {
    return text.takeError();
  }
  llvm::Expected<Invocation> invocation = makeInvocation(request.command, request.cudaPath);
  if (!invocation) {
    return invocation.takeError();
  }
  files->overlay(kMacroFile.str(), llvm::MemoryBuffer::getMemBuffer(invocation->macros));
  Precompiler precompiler(request, *text, *invocation, *files, attempt.shortcuts);
  const Precompiled precompiled = precompiler.install();
  blankOut(*text, precompiled.coveredBytes);
  if (!request.command.hostOnly) {
    *text += instantiationText(request.instantiations);
  }
  invocation->options->getPreprocessorOpts().addRemappedFile(
      path, llvm::MemoryBuffer::getMemBufferCopy(*text, path).release());

  ErrorLog log;
  clang::CompilerInstance compiler(invocation->options);
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&log, /*ShouldOwnClient=*/false);
  compiler.getDiagnostics().setFatalsAsError(true);
  ParseAction action(attempt, context, *files, invocation->identity, precompiled,
                     precompiler.leadingBytes(), log, unit);
  compiler.ExecuteAction(action);
  if (action.retry) {
    traceRetry(log, *action.retry);
    return std::move(action.retry);
  }
  if (!action.finished) {
    return llvm::createStringError(log.errors.empty() ? "Clang could not start"
                                                      : log.errors.front().report.message);
  }
  reportErrors(log, request, unit);
  if (!precompiled.hoisted && !precompiled.hasUserCode && attempt.repairRounds == 0) {
    precompiler.learn(action.includes, !unit.errors.empty());
  }
  return std::nullopt;
}

ParsedUnit parseAlone(const Attempt &attempt, llvm::LLVMContext &context) {
  const ParseRequest &request = attempt.request;
  ParsedUnit unit;
  const auto files = llvm::makeIntrusiveRefCnt<SourceFileSystem>(request);
  std::optional<Attempt> retry;
  if (llvm::Error error = parseInto(unit, attempt, context, files).moveInto(retry)) {
    unit.errors.push_back({{request.command.file}, llvm::toString(std::move(error)), true});
  } else if (retry) {
    return parseAlone(*retry, context);
  }
  files->readFiles.erase(request.command.file + kPreambleSuffix.str());
  llvm::append_range(unit.dependencies, llvm::make_first_range(files->readFiles));
  llvm::append_range(unit.absentFiles, files->absentPaths);
  return unit;
}

size_t countSkipped(const ParsedUnit &unit) {
  return llvm::count_if(unit.kernels, [](const ParsedKernel &kernel) {
    return kernel.report.status == KernelStatus::Skipped;
  });
}

/// Keeps only what lies in the files that the fragment reads when it is parsed `alone`.
ParsedUnit parseWithin(const std::string &includer, ParseRequest request,
                       llvm::LLVMContext &context, const ParsedUnit &alone) {
  const std::string fragment = std::exchange(request.command.file, includer);
  request.keepPreamble = false;
  ParsedUnit unit = parseAlone({request}, context);
  std::set<std::string> own;
  for (const std::string &file : alone.dependencies) {
    own.insert(absolutePath(file));
  }
  llvm::erase_if(unit.kernels, [&](const ParsedKernel &kernel) {
    return !own.contains(kernel.report.location.file);
  });
  llvm::erase_if(unit.findings,
                 [&](const Finding &finding) { return !own.contains(finding.location.file); });
  unit.includer = includer;
  StringRef nearby = includer;
  nearby.consume_front(parentPath(fragment) + "/");
  unit.notices.push_back(fragment + " does not compile alone, so it is read as part of " +
                         nearby.str());
  return unit;
}

/// An `#if` may keep the fragment, or some of it, out of its includer.
bool listsAllKernelsOf(const ParsedUnit &alone, const ParsedUnit &unit) {
  return llvm::all_of(alone.kernels, [&](const ParsedKernel &kernel) {
    return llvm::any_of(unit.kernels, [&](const ParsedKernel &other) {
      return other.report.location == kernel.report.location;
    });
  });
}

} // namespace

ParsedUnit parse(const ParseRequest &request, llvm::LLVMContext &context) {
  ParsedUnit alone = parseAlone({request}, context);
  if (alone.errors.empty() || countSkipped(alone) == 0) {
    return alone;
  }
  const IncluderSearch search = findIncluders(request.command);
  alone.neighbours = search.sources;
  for (const std::string &includer : llvm::ArrayRef(search.includers).take_front(kMostIncluders)) {
    ParsedUnit unit = parseWithin(includer, request, context, alone);
    llvm::append_range(alone.absentFiles, unit.absentFiles);
    llvm::append_range(alone.neighbours, unit.dependencies);
    if (countSkipped(unit) < countSkipped(alone) && listsAllKernelsOf(alone, unit)) {
      unit.dependencies = std::move(alone.dependencies);
      unit.neighbours = std::move(alone.neighbours);
      unit.absentFiles = std::move(alone.absentFiles);
      return unit;
    }
  }
  return alone;
}

} // namespace smemlint::frontend
