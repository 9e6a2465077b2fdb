#include "smemlint/symbolic/condition.h"

#include "smemlint/support/block_text.h"

namespace smemlint::symbolic {

using Kind = Condition::Kind;

std::string spellAsTest(const Condition &condition) {
  const std::string &name = condition.subject.name;
  std::string bound = std::to_string(condition.bound);
  if (condition.subject.kind == Input::Kind::DataScale || name.empty()) {
    return {};
  }
  if (condition.other && condition.kind != Kind::ProductAtMost) {
    bound = (condition.factor == 1 ? "" : std::to_string(condition.factor) + " * ") +
            condition.other->name +
            (condition.bound == 0  ? ""
             : condition.bound < 0 ? " - " + std::to_string(-condition.bound)
                                   : " + " + bound);
  }
  switch (condition.kind) {
  case Kind::AtMost:
  case Kind::BytesAtMost:
    return name + " <= " + bound;
  case Kind::AtLeast:
    return name + " >= " + bound;
  case Kind::MultipleOf:
    return name + " % " + bound + " == 0";
  case Kind::PowerOfTwo:
    return "(" + name + " & (" + name + " - 1)) == 0";
  case Kind::ProductAtMost:
    return name + " * " + condition.other->name + " <= " + bound;
  case Kind::Block:
    break;
  }
  return {};
}

std::string spell(const Condition &condition) {
  if (condition.kind == Kind::Block) {
    return describeBlock(condition.block);
  }
  if (condition.subject.kind == Input::Kind::DataScale) {
    return condition.kind == Kind::AtMost || condition.kind == Kind::AtLeast
               ? std::string("loaded sizes that are ") +
                     (condition.kind == Kind::AtMost ? "small" : "large") + " enough"
               : "loaded sizes that are round";
  }
  if (condition.kind == Kind::PowerOfTwo) {
    return condition.subject.name + " a power of two";
  }
  return spellAsTest(condition);
}

} // namespace smemlint::symbolic
