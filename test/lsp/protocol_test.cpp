// The server over real pipes, with a linter that flags each `BAD` and whose timing is ours.

#include "smemlint/lsp/server.h"

#include <gtest/gtest.h>
#include <llvm/Support/LSP/Transport.h>

#include <array>
#include <future>
#include <thread>
#include <unistd.h>

namespace smemlint::lsp {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

const std::string kHeader = "/project/h.cuh";

void flagBadWords(const std::string &file, llvm::StringRef text, Report &report) {
  for (unsigned line = 1; !text.empty(); ++line, text = text.split('\n').second) {
    if (const size_t found = text.split('\n').first.find("BAD"); found != llvm::StringRef::npos) {
      const SourceLocation begin{file, line, static_cast<unsigned>(found + 1)};
      const SourceLocation end{file, line, begin.column + 3};
      report.findings.push_back({.rule = "shared-race",
                                 .message = "bad",
                                 .location = begin,
                                 .related = {{{kHeader, 7, 1}, "other side"}},
                                 .fixes = {{"unverified", {}}, {"mend", {{begin, end, "GOOD"}}}}});
    }
  }
}

/// A server that has not been initialized.
class Connection : public testing::Test {
protected:
  Connection() {
    std::array<int, 2> requests{};
    std::array<int, 2> replies{};
    EXPECT_EQ(pipe(requests.data()) + pipe(replies.data()), 0);
    toServer_.emplace(requests[1], true);
    fromServer_ = fdopen(replies[0], "r");
    status_ = std::async(std::launch::async, [this, requests, replies] {
      llvm::raw_fd_ostream out(replies[1], true);
      std::FILE *in = fdopen(requests[0], "r");
      const int status = serve(in, out, std::bind_front(&Connection::lint, this), "1.2");
      std::fclose(in);
      return status;
    });
  }

  ~Connection() override {
    toServer_.reset();
    status_.wait();
    std::fclose(fromServer_);
  }

  Lint lint(const std::string &file, const workflow::Buffers &unsaved, Pass pass,
            const IsCancelled &isCancelled) {
    const llvm::StringRef text = unsaved.at(file);
    if (text.contains(pass == Pass::Quick ? "SLOW" : "HARD")) {
      slowRunStarted_.set_value();
      while (!isCancelled()) {
        std::this_thread::yield();
      }
    }
    Lint result{.verifiedFix = [](const Finding &finding, const IsCancelled & /*isCancelled*/) {
      return finding.fixes.back();
    }};
    flagBadWords(file, text, result.report);
    if (text.contains("KERNEL")) {
      result.isFinal = pass == Pass::Thorough;
      result.report.kernels = {{.name = "k",
                                .location = {file, 1, 1},
                                .proved = result.isFinal,
                                .conditions = {"n <= 64"}}};
    }
    if (text.contains("CALL")) {
      flagBadWords(kHeader, "BAD", result.report);
      result.report.findings.back().related = {
          {{file, 2, 1}, "called here", RelatedPlace::Role::Caller}};
    }
    if (text.contains("#include")) {
      result.dependencies = {kHeader};
      flagBadWords(kHeader, unsaved.contains(kHeader) ? unsaved.at(kHeader) : "BAD", result.report);
    }
    return result;
  }

  void sendText(const std::string &body, llvm::StringRef header = "Content-Length: ") {
    *toServer_ << header << body.size() << "\r\n\r\n" << body;
    toServer_->flush();
  }

  void send(llvm::StringRef method, Object parameters, std::optional<int> id = std::nullopt) {
    Object message{{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(parameters)}};
    if (id) {
      message["id"] = *id;
    }
    sendText(llvm::debugString(Value(std::move(message))));
  }

  void open(const std::string &name, const std::string &text) {
    send("textDocument/didOpen", Object{{"textDocument", Object{{"uri", "file:///project/" + name},
                                                                {"languageId", "cuda"},
                                                                {"version", 1},
                                                                {"text", text}}}});
  }

  void change(const std::string &name, const std::string &text, int version) {
    send("textDocument/didChange",
         Object{{"textDocument", Object{{"uri", "file:///project/" + name}, {"version", version}}},
                {"contentChanges", Array{Object{{"text", text}}}}});
  }

  void askForFixes(int line, int id) {
    const Value position = Object{{"line", line}, {"character", 1}};
    send("textDocument/codeAction",
         Object{{"textDocument", Object{{"uri", "file:///project/a.cu"}}},
                {"range", Object{{"start", position}, {"end", position}}},
                {"context", Object{{"diagnostics", Array{}}}}},
         id);
  }

  /// The next message, which must contain each of `parts`.
  testing::AssertionResult receives(std::initializer_list<llvm::StringRef> parts) {
    std::string body;
    if (llvm::lsp::JSONTransportInputOverFile(fromServer_).readMessage(body).failed()) {
      return testing::AssertionFailure() << "no message";
    }
    for (const llvm::StringRef part : parts) {
      if (!llvm::StringRef(body).contains(part)) {
        return testing::AssertionFailure() << part.str() << " is not in " << body;
      }
    }
    return testing::AssertionSuccess();
  }

  std::optional<llvm::raw_fd_ostream> toServer_;
  std::FILE *fromServer_ = nullptr;
  std::promise<void> slowRunStarted_;
  std::shared_future<int> status_;
};

class Protocol : public Connection {
protected:
  Protocol() {
    sendText(R"({"id":0,"method":"initialize","params":{"capabilities":{"textDocument":
                  {"codeAction":{"codeActionLiteralSupport":{}}}}}})");
    EXPECT_TRUE(receives({R"("codeActionKinds":["quickfix"])", R"("version":"1.2")"}));
  }
};

TEST_F(Connection, RefusesRequestsAndDropsNotificationsBeforeInitialize) {
  open("a.cu", "BAD");
  send("shutdown", {}, 1);
  EXPECT_TRUE(receives({R"("code":-32002)", R"("id":1)"}));
  send("exit", {});
  EXPECT_EQ(status_.get(), 1);
}

TEST_F(Connection, ReadsHeadersInAnyCase) {
  sendText(R"({"id":1,"method":"initialize"})", "CONTENT-TYPE: text\r\ncontent-LENGTH:");
  EXPECT_TRUE(receives({"capabilities"}));
}

TEST_F(Connection, OffersCommandsToAClientWithoutCodeActionLiterals) {
  send("initialize", Object{{"capabilities", Object{}}}, 1);
  EXPECT_TRUE(receives({R"("codeActionProvider":true)", R"("commands":["smemlint.applyFix"])"}));
  open("a.cu", "BAD");
  EXPECT_TRUE(receives({"shared-race"}));
  askForFixes(0, 2);
  EXPECT_TRUE(
      receives({R"("result":[{"arguments":[{"changes")", R"("command":"smemlint.applyFix")"}));
  send("workspace/executeCommand",
       Object{{"command", "smemlint.applyFix"}, {"arguments", Array{"the edit"}}}, 3);
  EXPECT_TRUE(receives({R"("method":"workspace/applyEdit")", R"({"edit":"the edit"})"}));
  EXPECT_TRUE(receives({R"("id":3)", R"("result":null)"}));
  sendText(R"({"id":1,"result":null})");
  send("shutdown", {}, 4);
  EXPECT_TRUE(receives({R"("id":4)"}));
}

TEST_F(Protocol, StartsOnceAndStops) {
  send("initialize", {}, 1);
  EXPECT_TRUE(receives({R"("code":-32600)"}));
  send("shutdown", {}, 2);
  EXPECT_TRUE(receives({R"("id":2)", R"("result":null)"}));
  send("exit", {});
  EXPECT_EQ(status_.get(), 0);
}

TEST_F(Protocol, CountsColumnsInUtf16AndKeepsTheClientsUri) {
  open("a%20b.cu", "\n/*é😀*/ BAD; // why");
  EXPECT_TRUE(
      receives({R"("uri":"file:///project/a%20b.cu","version":1)", R"("code":"shared-race")",
                R"({"end":{"character":11,"line":1},"start":{"character":8,"line":1}})",
                R"("uri":"file:///project/h.cuh"},"message":"other side")"}));
}

TEST_F(Protocol, DropsAStaleRun) {
  open("a.cu", "SLOW BAD");
  slowRunStarted_.get_future().wait();
  change("a.cu", "fine", 2);
  EXPECT_TRUE(receives({R"("diagnostics":[])", R"("version":2)"}));
}

TEST_F(Protocol, OffersOnlyTheVerifiedFix) {
  open("a.cu", "BAD\nfine");
  EXPECT_TRUE(receives({"shared-race"}));
  askForFixes(0, 1);
  askForFixes(1, 2);
  EXPECT_TRUE(receives({R"("newText":"GOOD")", R"("title":"mend")"}));
  EXPECT_TRUE(receives({R"("result":[])"}));
}

TEST_F(Protocol, ShowsFindingsBeforeTheProofsEnd) {
  open("a.cu", "BAD HARD KERNEL");
  EXPECT_TRUE(receives({"shared-race"}));
  slowRunStarted_.get_future().wait();
  change("a.cu", "fine", 2);
  EXPECT_TRUE(receives({R"("diagnostics":[])", R"("version":2)"}));
}

TEST_F(Protocol, ShowsTheFinalVerdictInALens) {
  open("a.cu", "KERNEL");
  send("textDocument/codeLens", Object{{"textDocument", Object{{"uri", "file:///project/a.cu"}}}},
       1);
  EXPECT_TRUE(receives({"publishDiagnostics"}));
  EXPECT_TRUE(receives({"publishDiagnostics"}));
  EXPECT_TRUE(receives({R"("title":"smemlint: proved for n <= 64")", R"("id":1)"}));
}

TEST_F(Protocol, ShowsAndMendsAHelpersFaultAtTheCall) {
  open("a.cu", "\nCALL");
  EXPECT_TRUE(
      receives({R"("start":{"character":0,"line":1})", R"(],"uri":"file:///project/a.cu")"}));
  EXPECT_TRUE(receives({"shared-race", R"(],"uri":"file:///project/h.cuh")"}));
  askForFixes(1, 1);
  EXPECT_TRUE(receives({R"("changes":{"file:///project/h.cuh")"}));
}

TEST_F(Protocol, ShowsAndClearsFindingsInHeaders) {
  open("a.cu", "#include");
  EXPECT_TRUE(receives({R"("diagnostics":[],"uri":"file:///project/a.cu")"}));
  EXPECT_TRUE(receives({"shared-race", R"(],"uri":"file:///project/h.cuh")"}));
  send("textDocument/didClose", Object{{"textDocument", Object{{"uri", "file:///project/a.cu"}}}});
  EXPECT_TRUE(receives({R"("diagnostics":[],"uri":"file:///project/a.cu")"}));
  EXPECT_TRUE(receives({R"("diagnostics":[],"uri":"file:///project/h.cuh")"}));
}

TEST_F(Protocol, ChecksIncludersWhenAHeaderIsEdited) {
  open("h.cuh", "fine");
  EXPECT_TRUE(receives({"h.cuh"}));
  open("a.cu", "#include");
  EXPECT_TRUE(receives({"a.cu"}));
  change("h.cuh", "also fine", 2);
  EXPECT_TRUE(receives({"h.cuh"}));
  EXPECT_TRUE(receives({"a.cu"}));
}

TEST_F(Protocol, SurvivesBadMessages) {
  for (const std::string &body :
       {std::string("{not json"), std::string(), std::string(100000, '[')}) {
    sendText(body);
    EXPECT_TRUE(receives({R"("code":-32700)", R"("id":null)"}));
  }
  for (const char *body : {"[]", "3", R"({"id":1})", R"({"method":7})"}) {
    sendText(body);
    EXPECT_TRUE(receives({R"("code":-32600)"}));
  }
  send("textDocument/didOpen", Object{{"textDocument", 3}});
  send("textDocument/hover", {}, 1);
  EXPECT_TRUE(receives({R"("code":-32601)"}));
  send("textDocument/codeAction", {}, 2);
  EXPECT_TRUE(receives({R"("code":-32602)"}));
  open("a.cu", "SLOW");
  slowRunStarted_.get_future().wait();
  toServer_.reset();
  EXPECT_EQ(status_.get(), 1);
}

} // namespace
} // namespace smemlint::lsp
