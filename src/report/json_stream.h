#pragma once

#include "smemlint/report/formats.h"

#include <llvm/Support/JSON.h>

#include <string_view>

namespace smemlint::report {

/// Writes JSON in order, from text that may not be UTF-8.
class JsonStream : public llvm::json::OStream {
public:
  explicit JsonStream(llvm::raw_ostream &out) : OStream(out, /*IndentSize=*/2) {}

  void text(llvm::StringRef key, llvm::StringRef value) { attribute(key, validUtf8(value)); }

  void texts(llvm::StringRef key, const std::vector<std::string> &values) {
    attributeArray(key, [&] {
      for (const std::string &each : values) {
        value(validUtf8(each));
      }
    });
  }

  /// An array with one object for each item, whose attributes `write` gives.
  template <typename Items, typename Write>
  void objects(llvm::StringRef key, const Items &items, const Write &write) {
    attributeArray(key, [&] {
      for (const auto &item : items) {
        object([&] { write(item); });
      }
    });
  }
};

/// The attribute `witness`, which JSON and SARIF share.
void writeWitness(JsonStream &json, const Witness &witness, const std::string &root);

} // namespace smemlint::report
