#include "confirm/ptx/outline.h"

#include "confirm/ptx/instruction.h"
#include "confirm/text.h"

#include <algorithm>
#include <array>

namespace smemlint::confirm::ptx {
namespace {

using Kind = Statement::Kind;

/// `.loc FILE LINE COLUMN`, which may go on `, function_name LABEL, inlined_at FILE LINE COLUMN`.
constexpr size_t kPositionWords = 3;
using Position = std::array<std::string_view, kPositionWords>;

} // namespace

std::optional<SharedArray> sharedArrayIn(const Statement &statement) {
  if (statement.kind != Kind::Directive || !contains(statement.text, ".shared ")) {
    return std::nullopt;
  }
  SharedArray array;
  unsigned long bytes = 1;
  std::string_view previous;
  for (const std::string_view word : wordsOf(statement.text)) {
    if (previous == ".align") {
      array.alignment = std::max(1UL, leadingNumber(word));
    } else if (word.starts_with('.')) {
      bytes *= std::max(1U, bytesOfType(word.substr(1)));
    } else if (array.name.empty()) {
      array.name = word;
    } else {
      bytes *= leadingNumber(word);
    }
    previous = word;
  }
  if (!contains(statement.text, "[]")) {
    array.bytes = bytes;
  }
  return array;
}

unsigned tensorRankOf(const Module &module) {
  std::set<unsigned> ranks;
  for (const Statement &function : module) {
    for (const Statement &statement : function.body) {
      if (const unsigned rank = leadingNumber(after(statement.text, ".tensor."))) {
        ranks.insert(rank);
      }
    }
  }
  return ranks.size() == 1 ? *ranks.begin() : 0;
}

Outline::Outline(const Module &module) {
  for (const Statement &statement : module) {
    if (statement.text.starts_with(".file")) {
      const std::string_view path = after(statement.text, "\"");
      const std::vector<std::string_view> words = wordsOf(statement.text);
      files_[std::string(words.size() > 1 ? words[1] : "")] = path.substr(0, path.find('"'));
    } else if (const std::optional<SharedArray> array = sharedArrayIn(statement)) {
      arrays_.push_back(*array);
    }
  }
  for (const Statement &statement : module) {
    if (statement.kind == Kind::Function) {
      read(statement);
    }
  }
}

void Outline::read(const Statement &function) {
  Function &outline = functions_[nameOf(function)];
  std::map<Position, Places> latest;
  for (size_t index = 0; index < function.body.size(); ++index) {
    const Statement &statement = function.body[index];
    const std::vector<std::string_view> words = wordsOf(statement.text);
    if (statement.kind == Kind::Instruction) {
      for (const std::string_view word : words) {
        if (!word.starts_with('%') || word.starts_with("%reserved_smem")) {
          outline.mentions[std::string(word)].push_back(index);
        }
      }
    } else if (statement.kind == Kind::Debug && words.size() > kPositionWords) {
      Places places{
          {files_[std::string(words[1])], static_cast<unsigned>(leadingNumber(words[2]))}};
      if (contains(statement.text, "inlined_at")) {
        const Places &callers = latest[{words.end()[-3], words.end()[-2], words.back()}];
        places.insert(places.end(), callers.begin(), callers.end());
      }
      outline.places[index] = latest[{words[1], words[2], words[3]}] = places;
    } else if (const std::optional<SharedArray> array = sharedArrayIn(statement)) {
      arrays_.push_back(*array);
    }
  }
}

std::set<std::string> Outline::namesReachedFrom(const std::string &function) const {
  std::set<std::string> names{function};
  for (std::vector<std::string> pending{function}; !pending.empty();) {
    const auto found = functions_.find(pending.back());
    pending.pop_back();
    if (found == functions_.end()) {
      continue;
    }
    for (const auto &[name, statements] : found->second.mentions) {
      if (names.insert(name).second) {
        pending.push_back(name);
      }
    }
  }
  return names;
}

std::vector<SharedArray> Outline::arraysOf(const std::string &function) const {
  const std::set<std::string> names = namesReachedFrom(function);
  std::vector<SharedArray> arrays;
  std::ranges::copy_if(arrays_, std::back_inserter(arrays),
                       [&](const SharedArray &array) { return names.contains(array.name); });
  return arrays;
}

bool Outline::usesReservedMemory(const std::string &function) const {
  return std::ranges::any_of(namesReachedFrom(function),
                             [](const std::string &name) { return name.starts_with('%'); });
}

Places Outline::placesOf(const std::string &function, size_t statement) const {
  Places places;
  std::set<std::string> visited;
  addPlaces(function, statement, visited, places);
  return places;
}

void Outline::addPlaces(const std::string &function, size_t statement,
                        std::set<std::string> &visited, Places &places) const {
  const std::map<size_t, Places> &known = functions_.at(function).places;
  if (const auto next = known.upper_bound(statement); next != known.begin()) {
    const Places &own = std::prev(next)->second;
    places.insert(places.end(), own.begin(), own.end());
  }
  if (!visited.insert(function).second) {
    return;
  }
  for (const auto &[name, caller] : functions_) {
    if (const auto calls = caller.mentions.find(function); calls != caller.mentions.end()) {
      for (const size_t call : calls->second) {
        addPlaces(name, call, visited, places);
      }
    }
  }
}

} // namespace smemlint::confirm::ptx
