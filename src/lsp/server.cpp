#include "smemlint/lsp/server.h"

#include "lsp/session.h"
#include "lsp/transport.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::lsp {
namespace {

namespace protocol = llvm::lsp;
using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using protocol::ErrorCode;

/// Its argument is a workspace edit. It stands in for a code action where the client has none.
constexpr llvm::StringLiteral kApplyFix = "smemlint.applyFix";

/// The member at a path of keys; null if there is none.
const Value *memberOf(const Value &root, std::initializer_list<StringRef> keys) {
  const Value *value = &root;
  for (const StringRef key : keys) {
    const Object *object = value != nullptr ? value->getAsObject() : nullptr;
    value = object != nullptr ? object->get(key) : nullptr;
  }
  return value != nullptr && !value->getAsNull() ? value : nullptr;
}

template <typename Parameters> std::optional<Parameters> decode(const Value &value) {
  Parameters parameters;
  llvm::json::Path::Root root;
  return fromJSON(value, parameters, root) ? std::optional(std::move(parameters)) : std::nullopt;
}

Array asCommands(Array actions) {
  for (Value &action : actions) {
    Object &literal = *action.getAsObject();
    action = Object{
        {"title", literal["title"]}, {"command", kApplyFix}, {"arguments", Array{literal["edit"]}}};
  }
  return actions;
}

/// Turns the client's messages into calls on a Session.
class Server {
public:
  Server(llvm::raw_ostream &out, const Linter &linter, StringRef version)
      : sender_(out), linter_(linter), version_(version) {}

  /// False once the client has said `exit`.
  bool handle(StringRef body) {
    llvm::Expected<Value> message = parseBody(body);
    if (!message) {
      sender_.refuse(nullptr, ErrorCode::ParseError, llvm::toString(message.takeError()));
      return true;
    }
    const Value *id = memberOf(*message, {"id"});
    const Value *name = memberOf(*message, {"method"});
    const Value *given = memberOf(*message, {"params"});
    const Value parameters = given != nullptr ? *given : Value(Object{});
    const std::optional<StringRef> method = name != nullptr ? name->getAsString() : std::nullopt;
    const Object *fields = message->getAsObject();
    if (method && id != nullptr) {
      answer(*method, parameters, *id);
    } else if (method) {
      notice(*method, parameters);
    } else if (fields == nullptr ||
               (fields->get("result") == nullptr && fields->get("error") == nullptr)) {
      sender_.refuse(id != nullptr ? *id : nullptr, ErrorCode::InvalidRequest,
                     "no method is named");
    }
    return method != "exit";
  }

  [[nodiscard]] bool wasShutDown() const { return wasShutDown_; }

private:
  void answer(StringRef method, const Value &parameters, const Value &id) {
    if (wasShutDown_ || (session_ && method == "initialize")) {
      sender_.refuse(id, ErrorCode::InvalidRequest,
                     wasShutDown_ ? "the server was shut down"
                                  : "the server is initialized already");
    } else if (method == "initialize") {
      sender_.reply(id, initialize(parameters));
    } else if (!session_) {
      sender_.refuse(id, ErrorCode::ServerNotInitialized, "the server is not initialized");
    } else if (method == "shutdown") {
      session_.reset();
      wasShutDown_ = true;
      sender_.reply(id, nullptr);
    } else if (method == "textDocument/codeAction") {
      refuseUnless(codeAction(parameters, id), id);
    } else if (method == "textDocument/codeLens") {
      refuseUnless(codeLens(parameters, id), id);
    } else if (method == "workspace/executeCommand") {
      refuseUnless(applyFix(parameters, id), id);
    } else {
      sender_.refuse(id, ErrorCode::MethodNotFound, "method not found: " + method.str());
    }
  }

  void refuseUnless(bool understood, const Value &id) {
    if (!understood) {
      sender_.refuse(id, ErrorCode::InvalidParams, "the parameters are not those of this method");
    }
  }

  Value initialize(const Value &parameters) {
    takesActions_ = memberOf(parameters, {"capabilities", "textDocument", "codeAction",
                                          "codeActionLiteralSupport"}) != nullptr;
    const Value *refresh =
        memberOf(parameters, {"capabilities", "workspace", "codeLens", "refreshSupport"});
    const bool refreshesLenses = refresh != nullptr && refresh->getAsBoolean() == true;
    session_.emplace(
        linter_,
        [this](const Value &diagnostics) {
          sender_.notify("textDocument/publishDiagnostics", diagnostics);
        },
        [this, refreshesLenses] {
          if (refreshesLenses) {
            sender_.request("workspace/codeLens/refresh");
          }
        });
    // Whole texts only: LLVM applies partial changes by bytes, not by UTF-16 units.
    const auto sync = static_cast<int>(protocol::TextDocumentSyncKind::Full);
    Object capabilities{
        {"textDocumentSync", Object{{"openClose", true}, {"change", sync}, {"save", true}}},
        {"codeLensProvider", Object{{"resolveProvider", false}}}};
    if (takesActions_) {
      capabilities["codeActionProvider"] = Object{{"codeActionKinds", Array{"quickfix"}}};
    } else {
      capabilities["codeActionProvider"] = true;
      capabilities["executeCommandProvider"] = Object{{"commands", Array{kApplyFix}}};
    }
    return Object{{"serverInfo", Object{{"name", "smemlint"}, {"version", version_}}},
                  {"capabilities", std::move(capabilities)}};
  }

  bool codeAction(const Value &raw, const Value &id) {
    const auto parameters = decode<protocol::CodeActionParams>(raw);
    if (!parameters) {
      return false;
    }
    const std::vector<std::string> &kinds = parameters->context.only;
    if (!kinds.empty() && !llvm::is_contained(kinds, "quickfix") &&
        !llvm::is_contained(kinds, "")) {
      sender_.reply(id, Array{});
      return true;
    }
    session_->findFixes(
        parameters->textDocument.uri.file().str(), parameters->range.start.line + 1U,
        parameters->range.end.line + 1U, [this, id](Array actions) {
          sender_.reply(id, takesActions_ ? std::move(actions) : asCommands(std::move(actions)));
        });
    return true;
  }

  bool codeLens(const Value &raw, const Value &id) {
    // These have the same form as a lens's.
    const auto parameters = decode<protocol::DocumentSymbolParams>(raw);
    if (parameters) {
      session_->findLenses(parameters->textDocument.uri.file().str(),
                           [this, id](Array lenses) { sender_.reply(id, std::move(lenses)); });
    }
    return parameters.has_value();
  }

  bool applyFix(const Value &parameters, const Value &id) {
    const Value *command = memberOf(parameters, {"command"});
    const Value *given = memberOf(parameters, {"arguments"});
    const Array *arguments = given != nullptr ? given->getAsArray() : nullptr;
    if (command == nullptr || command->getAsString() != kApplyFix || arguments == nullptr ||
        arguments->size() != 1) {
      return false;
    }
    sender_.request("workspace/applyEdit", Value(Object{{"edit", arguments->front()}}));
    sender_.reply(id, nullptr);
    return true;
  }

  void notice(StringRef method, const Value &raw) {
    if (!session_) {
      return;
    }
    if (method == "textDocument/didOpen") {
      if (const auto opened = decode<protocol::DidOpenTextDocumentParams>(raw)) {
        update(opened->textDocument.uri, opened->textDocument.text, opened->textDocument.version);
      }
    } else if (method == "textDocument/didChange") {
      const auto changed = decode<protocol::DidChangeTextDocumentParams>(raw);
      if (changed && !changed->contentChanges.empty() && !changed->contentChanges.back().range) {
        update(changed->textDocument.uri, changed->contentChanges.back().text,
               changed->textDocument.version);
      }
    } else if (method == "textDocument/didClose") {
      if (const auto closed = decode<protocol::DidCloseTextDocumentParams>(raw)) {
        session_->close(closed->textDocument.uri.file().str());
      }
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      session_->refresh();
    }
  }

  void update(const protocol::URIForFile &uri, const std::string &text, int64_t version) {
    if (uri) {
      session_->update(uri.file().str(), uri.uri().str(), text, version);
    }
  }

  Sender sender_;
  const Linter &linter_;
  StringRef version_;
  bool takesActions_ = false;
  bool wasShutDown_ = false;
  std::optional<Session> session_; ///< From `initialize` to `shutdown`.
};

} // namespace

int serve(std::FILE *in, llvm::raw_ostream &out, const Linter &linter, StringRef version) {
  Server server(out, linter, version);
  for (auto body = readBody(in); body && server.handle(*body); body = readBody(in)) {
  }
  return server.wasShutDown() ? 0 : 1;
}

} // namespace smemlint::lsp
