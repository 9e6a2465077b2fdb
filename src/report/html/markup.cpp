#include "report/html/markup.h"

#include "smemlint/report/formats.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::report {

void Markup::text(std::string_view text) { llvm::printHTMLEscaped(printable(text), out_); }

void Markup::open(std::string_view tag, Attributes attributes) {
  out_ << '<' << tag;
  for (const Attribute &attribute : attributes) {
    out_ << ' ' << attribute.name << "=\"";
    text(attribute.value);
    out_ << '"';
  }
  out_ << '>';
}

void Markup::element(std::string_view tag, Attributes attributes,
                     llvm::function_ref<void()> content) {
  open(tag, attributes);
  content();
  out_ << "</" << tag << '>';
}

void Markup::leaf(std::string_view tag, Attributes attributes, std::string_view content) {
  element(tag, attributes, [&] { text(content); });
}

} // namespace smemlint::report
