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
#include <llvm/Support/xxhash.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

/// Raise it when the same headers and flags come to be parsed differently.
constexpr llvm::StringLiteral kFormat = "2";
/// Precompiling costs more than one parse saves, so it waits until the same includes recur.
constexpr uint64_t kSightingsToPrecompile = 3;

/// The prelude and the macros come before any `-include` of the user's.
constexpr size_t kOwnIncludes = 2;

struct Directive {
  std::string name;
  StringRef rest; ///< Of its first line.
  size_t end = 0; ///< The offset at which the next directive, or the code, begins.
};

/// The preprocessor's lines at the start of a file. Clang's dependency-directive scanner does not
/// fit: it neither says where the code begins nor keeps every pragma.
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
  PrecompileAction(ErrorLog &log, const CompilerIdentity &identity) : dialect_(log, identity) {}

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

} // namespace

Precompiler::Precompiler(const ParseRequest &request, StringRef text, Invocation &invocation,
                         SourceFileSystem &files)
    : request_(request), invocation_(invocation), original_(*invocation.options), files_(files),
      cache_(request.cacheDirectory) {
  const auto directives = leadingDirectives(text, original_.getLangOpts());
  preamble_ = text.take_front(preambleBytes(directives));
  Source start{parentPath(request.command.file)};
  bool leads = !forcesIncludes();
  for (const Directive &directive : directives) {
    start.text += directive.name + ' ' + directive.rest.str() + '\n';
    leads = leads && isSystemInclude(directive, original_.getHeaderSearchOpts());
    if (leads) {
      leading_ += "#include " + directive.rest.split('>').first.str() + ">\n";
      leadingBytes_ = directive.end;
    }
  }
  hintKey_ = keyFor(start);
}

bool Precompiler::isEnabled() const {
  return !request_.cacheDirectory.empty() && !request_.command.hostOnly && cache_.isWritable();
}

/// `-include` comes between the prelude and the file, and may bring the user's code with it.
bool Precompiler::forcesIncludes() const {
  return original_.getPreprocessorOpts().Includes.size() > kOwnIncludes;
}

Precompiler::Source Precompiler::leadingAnd(StringRef directives) const {
  return {(kBuiltinFolder + "/leading.cuh").str(), leading_ + directives.str()};
}

Precompiled Precompiler::install(bool mayHoist) {
  if (!isEnabled()) {
    return {};
  }
  if (request_.keepPreamble && !preamble_.empty()) {
    const Source source{request_.command.file + kPreambleSuffix.str(), preamble_, true};
    if (auto header = obtain(source)) {
      return use(source, std::move(*header), preamble_.size());
    }
  }
  hint_ = loadHint();
  if (mayHoist && hint_ && hint_->header != 0) {
    const Source source = leadingAnd(hint_->entry.directives);
    // The hint speaks only for the headers as they were.
    if (auto header = cache_.load(keyFor(source), files_);
        header && llvm::xxh3_64bits(header->bytes) == hint_->header) {
      Precompiled precompiled = use(source, std::move(*header), leadingBytes_);
      precompiled.hoisted = hint_->entry;
      return precompiled;
    }
  }
  Source source = leadingAnd("");
  if (leadingBytes_ > 0 && cache_.isSeen(keyFor(source), kSightingsToPrecompile)) {
    if (auto header = obtain(source)) {
      return use(source, std::move(*header), leadingBytes_);
    }
  }
  source.text.clear();
  auto header = obtain(source);
  return header ? use(source, std::move(*header), 0) : Precompiled{};
}

std::optional<Precompiler::Hint> Precompiler::loadHint() {
  const std::optional<CachedHeader> stored = cache_.load(hintKey_, files_);
  StringRef text = stored ? stored->bytes : "";
  Hint hint;
  if (text.consumeInteger(10, hint.header) || !text.consume_front(" ") ||
      text.consumeInteger(10, hint.entry.digest)) {
    return std::nullopt;
  }
  hint.entry.directives = text;
  return hint;
}

void Precompiler::learn(const std::vector<IncludeLog::Entry> &log, bool hoistingFailed) {
  if (!isEnabled() || forcesIncludes() || (log.empty() && !hint_)) {
    return;
  }
  std::string text;
  if (!log.empty()) {
    const Source source = leadingAnd(log.back().directives);
    const bool fails =
        hint_ && hint_->entry == log.back() && (hoistingFailed || hint_->header == 0);
    if (!fails && !cache_.isSeen(keyFor(source), kSightingsToPrecompile) && !hint_) {
      return;
    }
    const std::optional<CachedHeader> header = fails ? std::nullopt : obtain(source);
    text = std::to_string(header ? llvm::xxh3_64bits(header->bytes) : 0) + ' ' +
           std::to_string(log.back().digest) + log.back().directives;
  }
  cache_.store(hintKey_, text, SourceFileSystem(request_));
}

std::string Precompiler::keyFor(const Source &source) const {
  return kFormat.str() + clang::getClangFullVersion() + builtinHeaderText() +
         invocation_.signature + '\0' + source.path + '\0' + source.text + '\0' +
         (source.text.empty() ? "" : invocation_.macros);
}

std::optional<CachedHeader> Precompiler::obtain(const Source &source) {
  const std::string key = keyFor(source);
  std::optional<CachedHeader> header = cache_.load(key, files_);
  if (!header) {
    header = build(source, key);
  }
  return header->bytes.empty() ? std::nullopt : std::move(header);
}

CachedHeader Precompiler::build(const Source &source, const std::string &key) {
  auto options = std::make_shared<clang::CompilerInvocation>(original_);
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
  PrecompileAction action(log, invocation_.identity);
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

Precompiled Precompiler::use(const Source &source, CachedHeader header, size_t coveredBytes) {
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

} // namespace smemlint::frontend
