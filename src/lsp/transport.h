#pragma once

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include <atomic>
#include <cstdio>
#include <mutex>

// LLVM's transport does not fit: it matches headers by case, and stops at a malformed body.
namespace smemlint::lsp {

/// The body of the next message; unset at the end of the input.
std::optional<std::string> readBody(std::FILE *in);

llvm::Expected<llvm::json::Value> parseBody(llvm::StringRef body);

/// Sends messages to the client, from any thread.
class Sender {
public:
  explicit Sender(llvm::raw_ostream &out) : out_(out) {}

  void reply(llvm::json::Value id, llvm::json::Value result);
  void refuse(llvm::json::Value id, llvm::lsp::ErrorCode code, const std::string &message);
  void notify(llvm::StringRef method, llvm::json::Value parameters);
  /// The client's answer is of no use here.
  void request(llvm::StringRef method, std::optional<llvm::json::Value> parameters = std::nullopt);

private:
  void send(llvm::json::Object message);

  llvm::raw_ostream &out_;
  std::mutex mutex_;
  std::atomic<int64_t> requests_ = 0;
};

} // namespace smemlint::lsp
