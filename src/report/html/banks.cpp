#include "report/html/drawings.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::report {
namespace {

constexpr int kGutter = 56;
constexpr int kCell = 22;
constexpr int kLanesY = 16;
constexpr int kBanksY = 126;
constexpr int kTurnsY = kBanksY + kCell + 4;

int middleOf(int column) { return kGutter + column * kCell + kCell / 2; }

void cell(Markup &svg, const std::string &style, int column, int y) {
  box(svg, style, middleOf(column) - kCell / 2 + 1, y - kCell / 2, kCell - 2, kCell);
  label(svg, "middle " + style, middleOf(column), y, std::to_string(column));
}

} // namespace

void draw(Markup &svg, const BankUse &banks) {
  const auto turnsOf = [&](int bank) {
    return bank >= 0 && static_cast<size_t>(bank) < banks.turns.size() ? banks.turns[bank] : 0;
  };
  const auto styleOf = [&](int bank) {
    return turnsOf(bank) > 1 ? "faulty" : turnsOf(bank) == 1 ? "owned" : "absent";
  };
  const unsigned worst = banks.turns.empty() ? 0 : std::ranges::max(banks.turns);
  canvas(svg, middleOf(std::max(banks.bankOfLane.size(), banks.turns.size())), kTurnsY + 2 * kCell,
         "Lanes against banks. The busiest bank takes " + std::to_string(worst) + " turns.", [&] {
           label(svg, "strong", 0, kLanesY, "lane");
           label(svg, "strong", 0, kBanksY, "bank");
           label(svg, "strong", 0, kTurnsY, "turns");
           label(svg, "faint", kGutter, kTurnsY + kCell,
                 "A bank serves one word in a turn, and the warp waits for the busiest.");
           for (const auto &[lane, bank] : llvm::enumerate(banks.bankOfLane)) {
             if (turnsOf(bank) != 0) {
               line(svg, turnsOf(bank) > 1 ? "queue" : "lane", middleOf(lane), kLanesY + kCell / 2,
                    middleOf(bank), kBanksY - kCell / 2);
             }
             cell(svg, styleOf(bank), lane, kLanesY);
           }
           for (const auto &[bank, turns] : llvm::enumerate(banks.turns)) {
             cell(svg, styleOf(bank), bank, kBanksY);
             label(svg, turns > 1 ? "middle strong faulty" : "middle faint", middleOf(bank),
                   kTurnsY, std::to_string(turns));
           }
         });
}

} // namespace smemlint::report
