#pragma once

#include "confirm/ptx/module.h"

#include <map>
#include <optional>
#include <set>

namespace smemlint::confirm::ptx {

struct SharedArray {
  std::string name;
  unsigned long alignment = 1;
  std::optional<unsigned long> bytes; ///< Unset for `extern __shared__`.
};

/// What a statement declares, if that is in shared memory.
std::optional<SharedArray> sharedArrayIn(const Statement &statement);

/// The rank of the module's tensor copies, if all have the same one; else 0.
unsigned tensorRankOf(const Module &module);

/// A line of a source file, which is named as nvcc saw it.
struct Place {
  std::string path;
  unsigned line = 0;
};

/// An instruction's place, then those of the calls that lead to it.
using Places = std::vector<Place>;

/// What a module's statements say of each other.
class Outline {
public:
  explicit Outline(const Module &module);

  [[nodiscard]] const std::vector<SharedArray> &arrays() const { return arrays_; }
  /// The arrays that a function or its callees name.
  [[nodiscard]] std::vector<SharedArray> arraysOf(const std::string &function) const;
  /// Whether it or its callees use the shared memory that the driver reserves.
  [[nodiscard]] bool usesReservedMemory(const std::string &function) const;
  /// Of a statement in a function's body. Where that is not inlined, every call of it counts.
  [[nodiscard]] Places placesOf(const std::string &function, size_t statement) const;

private:
  struct Function {
    std::map<std::string, std::vector<size_t>, std::less<>> mentions; ///< Statements, by name.
    std::map<size_t, Places> places; ///< By the statement from which they hold.
  };

  void read(const Statement &function);
  [[nodiscard]] std::set<std::string> namesReachedFrom(const std::string &function) const;
  void addPlaces(const std::string &function, size_t statement, std::set<std::string> &visited,
                 Places &places) const;

  std::map<std::string, std::string, std::less<>> files_; ///< By number.
  std::map<std::string, Function> functions_;
  std::vector<SharedArray> arrays_;
};

} // namespace smemlint::confirm::ptx
