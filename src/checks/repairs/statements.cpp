#include "checks/repairs/statements.h"

namespace smemlint::checks {

CodePlace codeAt(const Kernel &kernel, const SourceLocation &location) {
  const Outline *outline = kernel.context.outline;
  if (outline == nullptr || kernel.program.language != program::Language::Cuda ||
      !outline->files.contains(location.file)) {
    return {};
  }
  const FileOutline &file = outline->files.at(location.file);
  const std::optional<uint32_t> offset = file.text.offsetOf(location);
  return offset ? CodePlace{&file, *offset} : CodePlace{};
}

uint32_t StatementPlace::offset() const {
  return index < block->statements.size() ? statement().range.begin : block->range.end - 1;
}

Edit StatementPlace::insert(const std::vector<std::string> &statements) const {
  const FileOutline::Statement &model =
      block->statements[std::min(index, block->statements.size() - 1)];
  return file->text.insertBefore(offset(), statements, model.range.begin);
}

std::vector<StatementPlace> statementsAround(CodePlace place) {
  std::vector<StatementPlace> places;
  if (!place) {
    return places;
  }
  for (const FileOutline::Block &block : llvm::reverse(place.file->blocks)) {
    if (!block.range.contains(place.offset)) {
      continue;
    }
    if (const auto *statement = innermost(block.statements, place.offset)) {
      places.push_back(
          {place.file, &block, static_cast<size_t>(statement - block.statements.data())});
    }
    if (block.isBody) {
      break;
    }
  }
  return places;
}

std::optional<StatementPlace> endOfBlock(CodePlace brace) {
  const FileOutline::Block *block = brace.in(&FileOutline::blocks);
  if (block == nullptr || block->range.end != brace.offset + 1 || block->statements.empty()) {
    return std::nullopt;
  }
  return StatementPlace{brace.file, block, block->statements.size()};
}

std::optional<Edit> insertBeforeStatement(const Kernel &kernel, const SourceLocation &place,
                                          const std::string &statement) {
  const std::vector<StatementPlace> around = statementsAround(codeAt(kernel, place));
  if (around.empty() || around.front().statement().controls) {
    return std::nullopt;
  }
  return around.front().insert({statement});
}

bool staysTrue(const FileOutline &file, const FileOutline::Guard &guard) {
  using Use = FileOutline::Use;
  const auto mayChange = [&](uint32_t variable) {
    return llvm::any_of(file.uses, [&](const Use &use) {
      return use.variable == variable && use.kind != Use::Kind::Read &&
             (use.kind == Use::Kind::Escape || guard.body.contains(use.at));
    });
  };
  return !guard.condition.range.empty() && llvm::none_of(file.uses, [&](const Use &use) {
    return guard.condition.range.contains(use.at) && mayChange(use.variable);
  });
}

void addEdit(Fix &fix, Edit edit) {
  for (Edit &other : fix.edits) {
    if (other.begin == edit.begin && other.end == other.begin && edit.end == edit.begin) {
      other.text += edit.text;
      return;
    }
  }
  fix.edits.push_back(std::move(edit));
}

} // namespace smemlint::checks
