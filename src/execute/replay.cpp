#include "smemlint/execute/run.h"

namespace smemlint::execute {

uint64_t Replay::argument(ParameterSlot slot, uint64_t most) {
  const auto found = recording_.arguments.find(slot);
  return found != recording_.arguments.end() ? found->second
         : rest_ != nullptr                  ? rest_->argument(slot, most)
                                             : 0;
}

std::optional<uint64_t> Replay::contents(uint64_t address) {
  const auto found = recording_.memory.find(address);
  return found == recording_.memory.end() ? std::nullopt : std::optional(found->second);
}

void Replay::settle(const Question &question, Terms &terms) {
  if (rest_ == nullptr || !recording_.leaves.empty()) {
    for (const uint32_t leaf : terms.openLeaves(question.value)) {
      const auto found = recording_.leaves.find(terms[leaf].key);
      if (found != recording_.leaves.end() || rest_ == nullptr) {
        terms.tryValue(leaf, found != recording_.leaves.end() ? found->second : 0);
        terms.keepValue(leaf);
      }
    }
  }
  if (rest_ != nullptr && !terms.evaluate(question.value)) {
    rest_->settle(question, terms);
  }
}

Recording record(const RunResult &result) {
  Recording recording;
  for (const ArgumentValue &argument : result.arguments) {
    recording.arguments[{argument.parameter, argument.offset}] = argument.bits;
  }
  const Terms &terms = result.path.terms;
  for (uint32_t id = 1; id < terms.size(); ++id) {
    if (terms[id].leaf && terms[id].known && terms[id].signature != 0) {
      recording.leaves[terms[id].key] = terms[id].value;
    }
  }
  return recording;
}

} // namespace smemlint::execute
