#pragma once

#include "smemlint/program/operations.h"
#include "smemlint/support/dim3.h"
#include "smemlint/support/limit.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smemlint::program {

/// Stands for "none" in any index into a Program's tables.
inline constexpr uint32_t kNone = UINT32_MAX;

struct Operand {
  enum class Kind : uint8_t { Undefined, Register, Constant, Address };
  Kind kind = Kind::Undefined;
  uint32_t index = 0; ///< The register, or the object of an Address.
  uint64_t bits = 0;  ///< The zero-extended constant, or the offset of an Address.

  static Operand reg(uint32_t index) { return {Kind::Register, index, 0}; }
  static Operand constant(uint64_t bits) { return {Kind::Constant, 0, bits}; }
  static Operand address(uint32_t object, uint64_t offset = 0) {
    return {Kind::Address, object, offset};
  }
  bool operator==(const Operand &) const = default;
};

/// A source type, as far as it takes to spell a byte offset as `tile[3].x`.
struct Type {
  enum class Kind : uint8_t { Signed, Unsigned, Bool, Float, Pointer, Array, Record };
  struct Member {
    std::string name; ///< Empty for a base class or an anonymous member.
    uint64_t offset = 0;
    uint32_t type = kNone;
  };
  Kind kind = Kind::Record;
  std::string name;
  uint64_t bytes = 0;       ///< 0 for an array of unknown bound.
  uint32_t element = kNone; ///< Of an Array or a Pointer. `T[a][b]` is an Array of Arrays.
  std::vector<Member> members;
  int64_t lowerBound = 0; ///< The subscript of an Array's first element.
};

struct Object {
  Space space = Space::Shared;
  std::string name; ///< As the user wrote it.
  uint64_t bytes = 0;
  uint32_t alignment = 1;
  bool dynamic = false; ///< `extern __shared__`: all such objects start at one address.
  uint32_t type = kNone;
  SourceLocation declaration;
  std::vector<uint8_t> contents; ///< Of a Global that cannot change; else empty.
  std::string symbol;            ///< Of a Global, as the linker knows it.
};

/// Where an instruction comes from.
struct Site {
  struct Frame {
    SourceLocation location;
    std::string function; ///< The function that holds `location`.
    bool library = false; ///< In a system or toolkit header.
  };
  std::vector<Frame> frames; ///< The instruction first, then each inlined call; the kernel last.
  /// Inside a CUB collective: the site of the user's call to it.
  uint32_t collective = kNone;

  /// The innermost place in the user's code.
  [[nodiscard]] SourceLocation userLocation() const {
    for (const Frame &frame : frames) {
      if (!frame.library) {
        return frame.location;
      }
    }
    return frames.empty() ? SourceLocation{} : frames.back().location;
  }
};

/// A subscript of a fixed-size array that an access goes through.
struct Subscript {
  Operand index; ///< 64 bits wide, signed.
  uint64_t extent = 0;
  /// Set if the array is a struct's member that has decayed to a pointer: its name, in the texts.
  uint32_t member = kNone;
};

struct Instruction {
  Op op = Op::Move;
  uint8_t width = 64;
  uint8_t sourceWidth = 64;
  uint16_t flags = 0;
  uint32_t alignment = 1; ///< What the hardware needs of this access's shared address.
  uint64_t detail = 0;
  std::vector<Operand> operands;
  std::vector<uint32_t> results; ///< Registers; each is assigned by one instruction or phi.
  uint32_t site = 0;
  std::vector<Subscript> subscripts;
  /// The site of the user's call that handed over the array that this access goes through.
  uint32_t argumentCall = kNone;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
};

struct Phi {
  struct Incoming {
    uint32_t block = 0;
    Operand value;
  };
  uint32_t result = 0;
  uint8_t width = 64;
  std::vector<Incoming> incoming;
};

struct Block {
  /// Trap stands for `trap`, a failed `assert` or `__builtin_assume`, and unreachable code.
  enum class Exit : uint8_t { Jump, Branch, Return, Trap };
  std::vector<Phi> phis;
  uint32_t begin = 0; ///< Its instructions are Program::instructions[begin, end).
  uint32_t end = 0;
  Exit exit = Exit::Return;
  Operand condition;
  uint32_t target = kNone;    ///< Of a Jump, or of a Branch whose condition is 1.
  uint32_t otherwise = kNone; ///< Of a Branch whose condition is 0.
  uint32_t exitSite = 0;
  /// Where a Branch's sides meet again: the immediate post-dominator, leaving out paths that can
  /// only trap. kNone if they never do.
  uint32_t join = kNone;
  uint32_t loop = kNone; ///< The innermost loop that holds it.
};

/// The blocks [header, latch]. The latch holds the only back edge.
struct Loop {
  uint32_t header = 0;
  uint32_t latch = 0;
  uint32_t parent = kNone;
  uint32_t site = 0;  ///< The `for`, `while` or `do`.
  SourceLocation end; ///< The end of its body, where known.
};

/// Decides how messages spell threads and subscripts.
enum class Language : uint8_t { Cuda, Fortran, Julia, Python };

/// One kernel with every call inlined, in SSA form. Blocks are in topological order but for back
/// edges, each loop is contiguous, and instructions lie in the order of their blocks.
struct Program {
  std::string name;
  SourceLocation location;
  std::vector<Block> blocks; ///< The entry is first.
  std::vector<Instruction> instructions;
  std::vector<Loop> loops; ///< Outer loops come before their inner loops.
  uint32_t registerCount = 0;
  /// The first `parameterCount` objects are the parameters, which are only ever read.
  std::vector<Object> objects;
  uint32_t parameterCount = 0;
  std::vector<Type> types;
  std::vector<Site> sites;
  std::vector<std::string> texts;

  uint32_t maxThreads = 0; ///< From `__launch_bounds__`; 0 if there is none.
  std::optional<Dim3> clusterDims;
  std::vector<uint64_t> templateArguments; ///< Those that are integers.
  std::string symbol;                      ///< As the linker knows it.
  Language language = Language::Cuda;
  std::vector<Limit> limits; ///< What reading it left out. With any, the kernel is partial.

  [[nodiscard]] const Site &siteOf(uint32_t instruction) const {
    return sites[instructions[instruction].site];
  }
  /// Where the user's code has it; for kNone, the kernel's own place.
  [[nodiscard]] SourceLocation locationOf(uint32_t instruction) const {
    return instruction == kNone ? location : siteOf(instruction).userLocation();
  }
};

} // namespace smemlint::program
