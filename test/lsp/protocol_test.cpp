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

class Protocol : public testing::Test {
protected:
  Protocol() {
    std::array<int, 2> requests{};
    std::array<int, 2> replies{};
    EXPECT_EQ(pipe(requests.data()) + pipe(replies.data()), 0);
    toServer_.emplace(requests[1], true);
    fromServer_ = fdopen(replies[0], "r");
    status_ = std::async(std::launch::async, [this, requests, replies] {
      llvm::raw_fd_ostream out(replies[1], true);
      std::FILE *in = fdopen(requests[0], "r");
      const int status = serve(in, out, std::bind_front(&Protocol::lint, this), "1.2");
      std::fclose(in);
      return status;
    });
  }

  ~Protocol() override {
    toServer_.reset();
    status_.wait();
    std::fclose(fromServer_);
  }

  Lint lint(const std::string &file, const workflow::Buffers &unsaved,
            const IsCancelled &isCancelled) {
    const llvm::StringRef text = unsaved.at(file);
    if (text.contains("SLOW")) {
      slowRunStarted_.set_value();
      while (!isCancelled()) {
        std::this_thread::yield();
      }
    }
    Lint result{.verifiedFix = [](const Finding &finding, const IsCancelled & /*isCancelled*/) {
      return finding.fixes.back();
    }};
    flagBadWords(file, text, result.report);
    if (text.contains("#include")) {
      result.dependencies = {kHeader};
      flagBadWords(kHeader, unsaved.contains(kHeader) ? unsaved.at(kHeader) : "BAD", result.report);
    }
    return result;
  }

  void sendText(const std::string &body) {
    *toServer_ << "Content-Length: " << body.size() << "\r\n\r\n" << body;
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

TEST_F(Protocol, StartsAndStops) {
  send("initialize", Object{{"capabilities", Object{}}}, 1);
  EXPECT_TRUE(receives({R"("codeActionKinds":["quickfix"])", R"("version":"1.2")"}));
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
  for (const int line : {0, 1}) {
    const Value position = Object{{"line", line}, {"character", 1}};
    send("textDocument/codeAction",
         Object{{"textDocument", Object{{"uri", "file:///project/a.cu"}}},
                {"range", Object{{"start", position}, {"end", position}}},
                {"context", Object{{"diagnostics", Array{}}}}},
         line);
  }
  EXPECT_TRUE(receives({R"("newText":"GOOD")", R"("title":"mend")"}));
  EXPECT_TRUE(receives({R"("result":[])"}));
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
  sendText("{not json");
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
