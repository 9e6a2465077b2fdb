#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <string_view>

namespace smemlint::report {

/// Writes HTML and SVG. Text and the values of attributes are always escaped.
class Markup {
public:
  struct Attribute {
    Attribute(std::string_view name, std::string_view value) : name(name), value(value) {}
    Attribute(std::string_view name, int value) : name(name), value(std::to_string(value)) {}

    std::string_view name;
    std::string value;
  };
  using Attributes = std::initializer_list<Attribute>;

  explicit Markup(llvm::raw_ostream &out) : out_(out) {}

  void text(std::string_view text);
  /// For an element that has no end tag.
  void open(std::string_view tag, Attributes attributes);
  void element(std::string_view tag, Attributes attributes, llvm::function_ref<void()> content);
  void leaf(std::string_view tag, Attributes attributes, std::string_view content = {});

private:
  llvm::raw_ostream &out_;
};

} // namespace smemlint::report
