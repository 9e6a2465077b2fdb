#include "confirm/ptx/instruction.h"

#include "confirm/text.h"

#include <algorithm>

namespace smemlint::confirm::ptx {
namespace {

/// Takes the text up to the first of `separators` off the front of `text`.
std::string_view takeUntil(std::string_view &text, std::string_view separators) {
  const std::string_view front = text.substr(0, text.find_first_of(separators));
  text = trim(text.substr(std::min(front.size() + 1, text.size())));
  return front;
}

} // namespace

unsigned bytesOfType(std::string_view type) {
  const size_t digits = type.find_first_not_of("bfsu");
  if (digits == 0 || digits == std::string_view::npos) {
    return 0;
  }
  return leadingNumber(type.substr(digits)) / 8 * (type.ends_with("x2") ? 2 : 1);
}

Instruction::Instruction(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n;";
  if (text.starts_with('@')) {
    guard_ = takeUntil(text, kSpace);
  }
  std::string_view opcode = takeUntil(text, kSpace);
  operands_ = takeUntil(text, ";");
  do {
    parts_.push_back(takeUntil(opcode, "."));
  } while (!opcode.empty());
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::count(parts_, modifier) != 0;
}

std::string_view Instruction::target() const { return is("bra") ? trim(operands_) : ""; }

std::optional<Access> Instruction::directAccess() const {
  const bool atomic = is("atom") || is("red");
  const bool shared = has("shared") || has("shared::cta");
  const bool elsewhere = std::ranges::any_of(parts_, [](std::string_view part) {
    return part == "global" || part == "local" || part == "const" || part == "shared::cluster" ||
           part.starts_with("param") || part == "async" || part == "bulk";
  });
  if ((!atomic && !is("ld") && !is("st")) || elsewhere) {
    return std::nullopt;
  }
  const bool strong =
      atomic || has("volatile") || has("relaxed") || has("acquire") || has("release");
  Access access{.loads = !is("st"), .generic = !shared};
  if (is("ld")) {
    access.kind = strong ? Access::Kind::StrongRead : Access::Kind::Read;
  } else {
    access.kind = strong ? Access::Kind::StrongWrite : Access::Kind::Write;
  }
  unsigned lanes = 1;
  for (const std::string_view part : parts_) {
    access.bytes = std::max(access.bytes, bytesOfType(part));
    lanes = part == "v2" || part == "v4" || part == "v8" ? leadingNumber(part.substr(1)) : lanes;
  }
  access.bytes *= lanes;
  return access;
}

std::optional<Access> Instruction::access() const {
  // A tensor copy does not say how long it is, so only the start of any bulk copy counts.
  constexpr unsigned kShortestBulkCopy = 16;
  const bool copiesIn = is("cp") && has("global") && has("mbarrier::complete_tx::bytes");
  const std::optional<Access> found =
      copiesIn ? Access{.kind = Access::Kind::BulkCopy, .bytes = kShortestBulkCopy}
               : directAccess();
  if (!found || !contains(operands_, "[")) {
    return std::nullopt;
  }
  Access access = *found;
  std::string_view rest = operands_.substr(operands_.find('[') + 1);
  std::string_view address = takeUntil(rest, "]");
  access.base = trim(takeUntil(address, "+"));
  access.offset = address.empty() ? "0" : address;
  // A generic address that is a name lies in another space, as does the stack.
  const bool named = !access.base.starts_with('%') || access.base == "%SP";
  return access.bytes == 0 || (access.generic && named) ? std::nullopt : std::optional(access);
}

bool Instruction::isBlockBarrier() const {
  if ((!is("bar") && !is("barrier")) || has("warp") || has("cluster") || has("arrive")) {
    return false;
  }
  // One more operand would be a count of threads.
  return std::ranges::count(operands_, ',') == (has("red") ? 2 : 0);
}

bool Instruction::waitsOnMBarrier() const {
  return is("mbarrier") && (has("try_wait") || has("test_wait"));
}

bool Instruction::swaps() const {
  return is("atom") && (has("cas") || has("exch")) && !has("global");
}

bool Instruction::fences() const {
  return is("membar") || (is("fence") && !has("proxy") && !has("mbarrier_init")) ||
         (is("atom") && (has("acquire") || has("acq_rel")));
}

bool Instruction::mayRelease() const {
  return is("bar") || is("barrier") || is("mbarrier") || is("membar") || is("fence") ||
         has("sync") || has("release") || has("acq_rel");
}

} // namespace smemlint::confirm::ptx
