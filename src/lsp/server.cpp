#include "smemlint/lsp/server.h"

#include "lsp/session.h"

#include <llvm/Support/LSP/Transport.h>

namespace smemlint::lsp {
namespace {

namespace protocol = llvm::lsp;
using llvm::json::Object;
using llvm::json::Value;
using Reply = protocol::Callback<Value>;

/// Turns the client's messages into calls on a Session.
class Server {
public:
  Server(protocol::MessageHandler &handler, const Linter &linter, llvm::StringRef version)
      : version_(version) {
    auto publish = std::make_shared<protocol::OutgoingNotification<Value>>(
        handler.outgoingNotification<Value>("textDocument/publishDiagnostics"));
    session_.emplace(linter, [publish](const Value &parameters) { (*publish)(parameters); });
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutdown);
    handler.method("textDocument/codeAction", this, &Server::codeAction);
    handler.notification("textDocument/didOpen", this, &Server::didOpen);
    handler.notification("textDocument/didChange", this, &Server::didChange);
    handler.notification("textDocument/didClose", this, &Server::didClose);
    handler.notification("textDocument/didSave", this, &Server::refresh);
    handler.notification("workspace/didChangeWatchedFiles", this, &Server::refresh);
  }

  [[nodiscard]] bool wasShutDown() const { return !session_; }

private:
  void initialize(const protocol::NoParams & /*parameters*/, Reply reply) {
    // Whole texts only: LLVM applies partial changes by bytes, not by UTF-16 units.
    const auto sync = static_cast<int>(protocol::TextDocumentSyncKind::Full);
    reply(Object{
        {"serverInfo", Object{{"name", "smemlint"}, {"version", version_}}},
        {"capabilities",
         Object{
             {"textDocumentSync", Object{{"openClose", true}, {"change", sync}, {"save", true}}},
             {"codeActionProvider", Object{{"codeActionKinds", llvm::json::Array{"quickfix"}}}}}}});
  }

  void shutdown(const protocol::NoParams & /*parameters*/, Reply reply) {
    session_.reset();
    reply(nullptr);
  }

  void codeAction(const protocol::CodeActionParams &parameters, Reply reply) {
    if (!session_) {
      reply(llvm::make_error<protocol::LSPError>("the server was shut down",
                                                 protocol::ErrorCode::InvalidRequest));
      return;
    }
    session_->findFixes(parameters.textDocument.uri.file().str(), parameters.range.start.line + 1U,
                        parameters.range.end.line + 1U,
                        [reply = std::move(reply)](llvm::json::Array actions) mutable {
                          reply(Value(std::move(actions)));
                        });
  }

  void update(const protocol::URIForFile &uri, const std::string &text, int64_t version) {
    if (session_ && uri) {
      session_->update(uri.file().str(), uri.uri().str(), text, version);
    }
  }

  void didOpen(const protocol::DidOpenTextDocumentParams &parameters) {
    const protocol::TextDocumentItem &document = parameters.textDocument;
    update(document.uri, document.text, document.version);
  }

  void didChange(const protocol::DidChangeTextDocumentParams &parameters) {
    const auto &changes = parameters.contentChanges;
    if (!changes.empty() && !changes.back().range) {
      update(parameters.textDocument.uri, changes.back().text, parameters.textDocument.version);
    }
  }

  void didClose(const protocol::DidCloseTextDocumentParams &parameters) {
    if (session_) {
      session_->close(parameters.textDocument.uri.file().str());
    }
  }

  void refresh(const protocol::NoParams & /*parameters*/) {
    if (session_) {
      session_->refresh();
    }
  }

  llvm::StringRef version_;
  std::optional<Session> session_;
};

} // namespace

int serve(std::FILE *in, llvm::raw_ostream &out, const Linter &linter, llvm::StringRef version) {
  protocol::JSONTransport transport(in, out);
  protocol::MessageHandler handler(transport);
  Server server(handler, linter, version);
  llvm::consumeError(transport.run(handler)); // The input ended without an `exit`.
  return server.wasShutDown() ? 0 : 1;
}

} // namespace smemlint::lsp
