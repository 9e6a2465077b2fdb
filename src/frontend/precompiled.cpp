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
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::frontend {
namespace {

using llvm::StringRef;

/// Raise it when the same headers and flags come to be parsed differently.
constexpr llvm::StringLiteral kFormat = "3";
/// Precompiling costs more than one parse saves, so it waits until the same includes recur.
constexpr uint64_t kSightingsToPrecompile = 3;
/// Less text than this, beyond the common libraries, is not worth a header of its own.
constexpr size_t kBytesToPrecompile = 512 << 10;

constexpr llvm::StringLiteral kLeadingFile = "/smemlint-builtin/leading.cuh";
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

/// Empty for a header with errors: that is parsed every time, so that each of them is seen.
llvm::SmallVector<char, 0> precompile(std::shared_ptr<clang::CompilerInvocation> options,
                                      llvm::IntrusiveRefCntPtr<SourceFileSystem> files,
                                      const CompilerIdentity &identity) {
  ErrorLog log;
  clang::CompilerInstance compiler(std::move(options));
  compiler.setVirtualFileSystem(std::move(files));
  compiler.createDiagnostics(&log, /*ShouldOwnClient=*/false);
  PrecompileAction action(log, identity);
  compiler.ExecuteAction(action);
  if (!log.errors.empty() || !action.buffer->IsComplete) {
    return {};
  }
  return std::move(action.buffer->Data);
}

} // namespace

Precompiler::Precompiler(const ParseRequest &request, StringRef text, Invocation &invocation,
                         SourceFileSystem &files, Shortcuts allowed)
    : request_(request), invocation_(invocation), original_(*invocation.options), files_(files),
      cache_(request.cacheDirectory), allowed_(allowed) {
  if (!isEnabled()) {
    return;
  }
  foldersLeftOut_ = foldersApartFromSystem(request, original_);
  libraries_ = allowed.libraries ? guessLibraries(request, text, original_) : Libraries::None;
  const auto directives = leadingDirectives(text, original_.getLangOpts());
  preamble_ = text.take_front(preambleBytes(directives));
  Source start{Source::Kind::Includes, parentPath(request.command.file), includeText(libraries_)};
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
  return {Source::Kind::Includes, kLeadingFile.str(),
          includeText(libraries_) + "#include \"" + kMacroFile.str() + "\"\n" + leading_ +
              directives.str()};
}

Precompiled Precompiler::install() {
  if (!isEnabled()) {
    return {};
  }
  if (request_.keepPreamble && !preamble_.empty()) {
    const Source source{Source::Kind::Preamble, request_.command.file + kPreambleSuffix.str(),
                        preamble_};
    if (auto header = obtain(source)) {
      return use(source, std::move(*header), preamble_.size());
    }
  }
  hint_ = loadHint();
  if (allowed_.hoisting && hint_ && hint_->header != 0) {
    const Source source = leadingAnd(hint_->entry.directives);
    // The hint speaks only for the headers as they were.
    if (auto header = cache_.load(keyFor(source), files_);
        header && llvm::xxh3_64bits(header->bytes) == hint_->header) {
      Precompiled precompiled = use(source, std::move(*header), leadingBytes_);
      precompiled.hoisted = hint_->entry;
      return precompiled;
    }
  }
  if (allowed_.leadingIncludes && leadingBytes_ > 0) {
    const Source source = leadingAnd("");
    if (auto header = cache_.load(keyFor(source), files_); header && !header->bytes.empty()) {
      return use(source, std::move(*header), leadingBytes_);
    }
  }
  return installCommon();
}

/// Takes the most libraries that are precompiled, or have been wanted often enough.
Precompiled Precompiler::installCommon() {
  for (int level = static_cast<int>(libraries_); level >= 0; --level) {
    const Source source{Source::Kind::Common, kLeadingFile.str(),
                        includeText(static_cast<Libraries>(level))};
    if (level != 0 && !cache_.isSeen(keyFor(source), kSightingsToPrecompile)) {
      continue;
    }
    if (auto header = obtain(source)) {
      // What is read until then says little of what the libraries leave to read.
      mayLearn_ = level == static_cast<int>(libraries_);
      return use(source, std::move(*header), 0);
    }
  }
  return {};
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

void Precompiler::learn(const IncludeLog &log, bool hadErrors) {
  if (!isEnabled() || !mayLearn_ || forcesIncludes()) {
    return;
  }
  const auto recurs = [&](const Source &source, size_t bytes) {
    return bytes >= kBytesToPrecompile && cache_.isSeen(keyFor(source), kSightingsToPrecompile);
  };
  if (const Source source = leadingAnd(""); recurs(source, log.leadingSystemBytes)) {
    obtain(source);
  }
  if (hadErrors || log.entries.empty()) {
    if (hint_) {
      cache_.store(hintKey_, "", SourceFileSystem(request_));
    }
    return;
  }
  const IncludeLog::Entry &entry = log.entries.back();
  const Source source = leadingAnd(entry.directives);
  if (!hint_ && !recurs(source, log.listedSystemBytes)) {
    return;
  }
  const bool hasFailed =
      hint_ && hint_->entry == entry && (!allowed_.hoisting || hint_->header == 0);
  const std::optional<CachedHeader> header = hasFailed ? std::nullopt : obtain(source);
  cache_.store(hintKey_,
               std::to_string(header ? llvm::xxh3_64bits(header->bytes) : 0) + ' ' +
                   std::to_string(entry.digest) + entry.directives,
               SourceFileSystem(request_));
}

std::string Precompiler::keyFor(const Source &source) const {
  const bool common = source.kind == Source::Kind::Common;
  std::vector<StringRef> parts;
  for (const std::string &argument : invocation_.signature) {
    if (common && foldersLeftOut_.contains(argument)) {
      parts.pop_back(); // Its option.
    } else {
      parts.emplace_back(argument);
    }
  }
  parts.insert(parts.end(), {source.path, source.text, common ? StringRef() : invocation_.macros});
  return kFormat.str() + clang::getClangFullVersion() + builtinHeaderText() +
         llvm::join(parts, StringRef("\0", 1));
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
  options->getLangOpts().PCHInstantiateTemplates = source.kind != Source::Kind::Preamble;
  if (source.kind != Source::Kind::Preamble) {
    options->getPreprocessorOpts().Includes.resize(1);
  }
  if (source.kind == Source::Kind::Common) {
    std::erase_if(options->getHeaderSearchOpts().UserEntries,
                  [&](const auto &folder) { return foldersLeftOut_.contains(folder.Path); });
  }
  const auto files = llvm::makeIntrusiveRefCnt<SourceFileSystem>(request_);
  files->takesDigests = true;
  files->overlay(kMacroFile.str(), llvm::MemoryBuffer::getMemBuffer(invocation_.macros));
  files->overlay(source.path, llvm::MemoryBuffer::getMemBufferCopy(source.text));

  auto storage = std::make_unique<llvm::SmallVectorMemoryBuffer>(
      precompile(std::move(options), files, invocation_.identity),
      /*RequiresNullTerminator=*/false);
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
  options.Includes.erase(options.Includes.begin(), source.kind == Source::Kind::Common
                                                       ? options.Includes.begin() + 1
                                                       : options.Includes.end());
  return {std::move(header), coveredBytes, source.kind == Source::Kind::Preamble,
          source.kind != Source::Kind::Preamble && libraries_ != Libraries::None &&
              !source.text.empty()};
}

} // namespace smemlint::frontend
