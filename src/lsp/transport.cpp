#include "lsp/transport.h"

#include "smemlint/report/formats.h"
#include "smemlint/support/json_nesting.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::lsp {
namespace {

using llvm::json::Object;
using llvm::json::Value;

constexpr llvm::StringLiteral kLengthHeader = "content-length:";
constexpr size_t kChunkBytes = 65536;

std::optional<std::string> readLine(std::FILE *in) {
  std::string line;
  for (int byte = std::fgetc(in); byte != '\n'; byte = std::fgetc(in)) {
    if (byte == EOF) {
      return std::nullopt;
    }
    line += static_cast<char>(byte);
  }
  return line;
}

/// Reads up to the blank line after the first headers that give a length.
std::optional<size_t> readLength(std::FILE *in) {
  std::optional<size_t> length;
  while (const std::optional<std::string> text = readLine(in)) {
    const llvm::StringRef line = llvm::StringRef(*text).trim();
    if (line.empty() && length) {
      return length;
    }
    // The rest of a body that was longer than it claimed comes before it on the line.
    const size_t header = line.rfind_insensitive(kLengthHeader);
    size_t number = 0;
    if (header != llvm::StringRef::npos &&
        llvm::to_integer(line.substr(header + kLengthHeader.size()).trim(), number, 10)) {
      length = number;
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<std::string> readBody(std::FILE *in) {
  const std::optional<size_t> length = readLength(in);
  if (!length) {
    return std::nullopt;
  }
  // In chunks, so that a wrong length costs no memory.
  std::string body;
  while (body.size() < *length) {
    const size_t chunk = std::min(*length - body.size(), kChunkBytes);
    body.resize(body.size() + chunk);
    if (std::fread(&body[body.size() - chunk], 1, chunk, in) != chunk) {
      return std::nullopt;
    }
  }
  return body;
}

llvm::Expected<Value> parseBody(llvm::StringRef body) {
  if (llvm::Error error = checkJsonNesting(body)) {
    return error;
  }
  return llvm::json::parse(body);
}

void Sender::reply(Value id, Value result) {
  send(Object{{"id", std::move(id)}, {"result", std::move(result)}});
}

void Sender::refuse(Value id, llvm::lsp::ErrorCode code, const std::string &message) {
  send(Object{{"id", std::move(id)},
              {"error",
               Object{{"code", static_cast<int>(code)}, {"message", report::validUtf8(message)}}}});
}

void Sender::notify(llvm::StringRef method, Value parameters) {
  send(Object{{"method", method}, {"params", std::move(parameters)}});
}

void Sender::request(llvm::StringRef method, std::optional<Value> parameters) {
  Object message{{"id", ++requests_}, {"method", method}};
  if (parameters) {
    message["params"] = std::move(*parameters);
  }
  send(std::move(message));
}

void Sender::send(Object message) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream(body) << Value(std::move(message));
  const std::scoped_lock lock(mutex_);
  out_ << "Content-Length: " << body.size() << "\r\n\r\n" << body;
  out_.flush();
}

} // namespace smemlint::lsp
