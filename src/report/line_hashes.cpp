#include "report/line_hashes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include "smemlint/report/formats.h"

namespace smemlint::report {
namespace {

// A hash is a polynomial over the first UTF-16 units from the line's start that are not blanks.
constexpr size_t kUnitsHashed = 100;
constexpr uint64_t kBase = 37;
constexpr llvm::UTF16 kEndOfFile = 0xFFFF;

} // namespace

std::vector<std::string> lineHashes(SourceFiles &sources, const std::string &file) {
  std::vector<llvm::UTF16> units;
  std::vector<size_t> starts;
  while (const std::optional<std::string_view> line = sources.line(file, starts.size() + 1)) {
    starts.push_back(units.size());
    llvm::SmallVector<llvm::UTF16> converted;
    llvm::convertUTF8ToUTF16String(validUtf8(*line), converted);
    llvm::copy_if(converted, std::back_inserter(units),
                  [](llvm::UTF16 unit) { return unit != ' ' && unit != '\t'; });
    units.push_back('\n');
  }
  if (!units.empty()) {
    units.back() = kEndOfFile;
  }
  units.resize(units.size() + kUnitsHashed);

  std::vector<std::string> hashes;
  std::map<uint64_t, unsigned> seen;
  for (const size_t start : starts) {
    uint64_t hash = 0;
    for (const llvm::UTF16 unit : llvm::ArrayRef(units).slice(start, kUnitsHashed)) {
      hash = hash * kBase + unit;
    }
    hashes.push_back(llvm::utohexstr(hash, /*LowerCase=*/true) + ':' +
                     std::to_string(++seen[hash]));
  }
  return hashes;
}

} // namespace smemlint::report
