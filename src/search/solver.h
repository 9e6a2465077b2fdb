#pragma once

#include <z3++.h>

#include <map>
#include <optional>
#include <vector>

namespace smemlint::search {

/// One Z3 context for many queries, since making one costs more than most of them do. A query that
/// recurs, as they do between the instances of a template, gets its earlier answer.
class Solver {
public:
  struct Answer {
    z3::check_result result = z3::unknown;
    std::vector<uint64_t> values; ///< Of the variables, if there is a solution.
  };

  z3::context &context();
  const Answer &solve(const z3::expr_vector &conditions, const z3::expr_vector &variables);

private:
  struct Query {
    z3::expr formula; ///< Keeps its id from being used again.
    Answer answer;
  };

  std::optional<z3::context> context_;
  std::map<unsigned, Query> queries_;
};

} // namespace smemlint::search
