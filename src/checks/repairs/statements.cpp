#include "checks/repairs/statements.h"

#include "checks/source_text.h"

namespace smemlint::checks {

std::optional<Edit> insertBeforeStatement(const Kernel &kernel, const SourceLocation &place,
                                          const std::string &statement) {
  const SourceText &source = kernel.source(place.file);
  const std::optional<size_t> token = source.tokenAt(place);
  const std::vector<size_t> statements =
      token ? source.enclosingStatements(*token) : std::vector<size_t>();
  if (statements.empty() || source.expressionStart(*token) != statements.front()) {
    return std::nullopt;
  }
  return source.insertBefore(statements.front(), statement);
}

} // namespace smemlint::checks
