#include "frontend/precompiled.h"

#include "frontend/dialect.h"
#include "frontend/paths.h"

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTWriter.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

/// Raise it when the same headers and flags come to be parsed differently.
constexpr llvm::StringLiteral kFormat = "1";
/// Precompiling costs more than one parse saves, so it waits until the same includes recur.
constexpr uint64_t kSightingsToPrecompile = 3;

/// The prelude and the macros come before any `-include` of the user's.
constexpr size_t kOwnIncludes = 2;

struct Directive {
  std::string name;
  StringRef rest; ///< Of its first line.
  size_t end = 0; ///< The offset at which the next directive, or the code, begins.
};

/// The preprocessor's lines at the start of a file.
std::vector<Directive> leadingDirectives(StringRef text, const clang::LangOptions &language) {
  clang::Lexer lexer(clang::SourceLocation(), language, text.begin(), text.begin(), text.end());
  std::vector<Directive> directives;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.is(clang::tok::hash);) {
    lexer.LexFromRawLexer(token);
    if (token.isNot(clang::tok::raw_identifier)) {
      break;
    }
    Directive directive{token.getRawIdentifier().str(),
                        text.substr(lexer.getCurrentBufferOffset()).split('\n').first.trim()};
    do {
      directive.end = lexer.getCurrentBufferOffset();
      lexer.LexFromRawLexer(token);
    } while (!token.isAtStartOfLine() && token.isNot(clang::tok::eof));
    directives.push_back(std::move(directive));
  }
  return directives;
}

/// The length of the longest run of directives that leaves no `#if` open.
size_t preambleBytes(const std::vector<Directive> &directives) {
  size_t bytes = 0;
  int depth = 0;
  for (const Directive &directive : directives) {
    depth += static_cast<int>(directive.name.starts_with("if")) - (directive.name == "endif");
    if (depth == 0 && (directive.name == "include" || directive.name == "endif")) {
      bytes = directive.end;
    }
  }
  return bytes;
}

bool isSystemInclude(const Directive &directive, const clang::HeaderSearchOptions &search) {
  if (directive.name != "include" || !directive.rest.starts_with("<")) {
    return false;
  }
  const StringRef name = directive.rest.drop_front().split('>').first;
  return llvm::none_of(search.UserEntries, [&](const clang::HeaderSearchOptions::Entry &folder) {
    return folder.Group == clang::frontend::Angled &&
           llvm::sys::fs::exists(folder.Path + "/" + name);
  });
}

class PrecompileAction : public clang::ASTFrontendAction {
public:
  explicit PrecompileAction(ErrorLog &log) : dialect_(log) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(dialect_.attach(compiler));
    consumers.push_back(std::make_unique<clang::PCHGenerator>(
        compiler.getPreprocessor(), compiler.getModuleCache(), "", "", buffer,
        compiler.getCodeGenOpts(), compiler.getFrontendOpts().ModuleFileExtensions,
        /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }

  std::shared_ptr<clang::PCHBuffer> buffer = std::make_shared<clang::PCHBuffer>();

private:
  Dialect dialect_;
};

class Precompiler {
public:
  Precompiler(const ParseRequest &request, Invocation &invocation, SourceFileSystem &files)
      : request_(request), invocation_(invocation), files_(files), cache_(request.cacheDirectory) {}

  std::optional<Precompiled> choose(StringRef text) {
    if (!cache_.isWritable()) {
      return std::nullopt;
    }
    // `-include` comes between the prelude and the file, and may bring the user's code with it.
    const bool forcesIncludes =
        invocation_.options->getPreprocessorOpts().Includes.size() > kOwnIncludes;
    const auto directives = leadingDirectives(text, invocation_.options->getLangOpts());
    if (const size_t bytes = preambleBytes(directives); request_.keepPreamble && bytes > 0) {
      const Source source{request_.command.file + kPreambleSuffix.str(),
                          text.take_front(bytes).str(), true};
      if (auto header = obtain(source)) {
        return install(source, std::move(*header), bytes);
      }
    }
    Source source{(kBuiltinFolder + "/leading.cuh").str()};
    size_t bytes = 0;
    for (const Directive &directive : directives) {
      if (forcesIncludes ||
          !isSystemInclude(directive, invocation_.options->getHeaderSearchOpts())) {
        break;
      }
      source.text += "#include " + directive.rest.split('>').first.str() + ">\n";
      bytes = directive.end;
    }
    if (bytes > 0 && cache_.isSeen(keyFor(source), kSightingsToPrecompile)) {
      if (auto header = obtain(source)) {
        return install(source, std::move(*header), bytes);
      }
    }
    source.text.clear();
    auto header = obtain(source);
    return header ? std::optional(install(source, std::move(*header), 0)) : std::nullopt;
  }

private:
  /// A file that exists only to be precompiled.
  struct Source {
    std::string path;
    std::string text;
    bool hasUserCode = false;
  };

  [[nodiscard]] std::string keyFor(const Source &source) const {
    return kFormat.str() + clang::getClangFullVersion() + builtinHeaderText() +
           invocation_.signature + '\0' + source.path + '\0' + source.text + '\0' +
           (source.text.empty() ? "" : invocation_.macros);
  }

  std::optional<CachedHeader> obtain(const Source &source) {
    const std::string key = keyFor(source);
    std::optional<CachedHeader> header = cache_.load(key, files_);
    if (!header) {
      header = build(source, key);
    }
    return header->bytes.empty() ? std::nullopt : std::move(header);
  }

  CachedHeader build(const Source &source, const std::string &key) {
    auto options = std::make_shared<clang::CompilerInvocation>(*invocation_.options);
    auto &inputs = options->getFrontendOpts().Inputs;
    inputs = {clang::FrontendInputFile(source.path, inputs.front().getKind())};
    options->getLangOpts().PCHInstantiateTemplates = !source.hasUserCode;
    if (source.text.empty()) {
      options->getPreprocessorOpts().Includes.resize(1);
    }
    const auto files = llvm::makeIntrusiveRefCnt<SourceFileSystem>(request_);
    files->takesDigests = true;
    files->overlay(kMacroFile.str(), llvm::MemoryBuffer::getMemBuffer(invocation_.macros));
    files->overlay(source.path, llvm::MemoryBuffer::getMemBufferCopy(source.text));

    ErrorLog log;
    clang::CompilerInstance compiler(options);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&log, /*ShouldOwnClient=*/false);
    PrecompileAction action(log);
    compiler.ExecuteAction(action);

    // A header with errors is parsed every time, so that each of them is seen.
    const bool usable = log.errors.empty() && action.buffer->IsComplete;
    auto storage =
        llvm::MemoryBuffer::getMemBufferCopy(usable ? llvm::toStringRef(action.buffer->Data) : "");
    const StringRef bytes = storage->getBuffer();
    files->readFiles.erase(source.path);
    cache_.store(key, bytes, *files);
    files_.readFiles.merge(files->readFiles);
    files_.absentPaths.merge(files->absentPaths);
    return {std::move(storage), bytes};
  }

  Precompiled install(const Source &source, CachedHeader header, size_t coveredBytes) {
    const std::string path = (kBuiltinFolder + "/leading.pch").str();
    files_.overlay(path, llvm::MemoryBuffer::getMemBuffer(header.bytes, path, false));
    files_.overlay(source.path, llvm::MemoryBuffer::getMemBufferCopy(source.text));
    clang::PreprocessorOptions &options = invocation_.options->getPreprocessorOpts();
    options.ImplicitPCHInclude = path;
    // The cache has compared contents, which is stricter than Clang's look at times and sizes.
    options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
    options.Macros.clear();
    options.Includes.erase(options.Includes.begin(), source.text.empty()
                                                         ? options.Includes.begin() + 1
                                                         : options.Includes.end());
    return {std::move(header), coveredBytes, source.hasUserCode};
  }

  const ParseRequest &request_;
  Invocation &invocation_;
  SourceFileSystem &files_;
  HeaderCache cache_;
};

} // namespace

std::optional<Precompiled> usePrecompiledHeader(const ParseRequest &request, StringRef text,
                                                Invocation &invocation, SourceFileSystem &files) {
  if (request.cacheDirectory.empty() || request.command.hostOnly) {
    return std::nullopt;
  }
  return Precompiler(request, invocation, files).choose(text);
}

} // namespace smemlint::frontend
