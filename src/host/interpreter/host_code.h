#pragma once

#include "host/interpreter/library.h"
#include "smemlint/symbolic/launch.h"

#include <string>
#include <string_view>
#include <vector>

namespace clang {
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace smemlint::host {

using namespace symbolic;
using Origin = Unknown::Origin;

struct Function;
struct Global;

/// A C++ type, as far as values and their places in memory depend on it.
struct Type {
  enum class Kind : uint8_t { Void, Bool, Signed, Unsigned, Float, Pointer, Aggregate };
  struct Leaf {
    uint32_t offset = 0;
    const Type *type = nullptr;
    std::string path; ///< Such as `.size[1].x`.
  };
  Kind kind = Kind::Void;
  uint32_t bytes = 0;
  int64_t min = 0; ///< These two: the values that an unknown of this type is given.
  int64_t max = INT32_MAX;
  std::vector<Leaf> leaves;      ///< The scalars of an Aggregate.
  bool partial = false;          ///< Long arrays and unions are missing from `leaves`.
  std::string_view name;         ///< Of a library's class.
  const Type *element = nullptr; ///< Of a `std::vector` or its iterator.
  bool ownsMemory = false;       ///< A copy of its leaves is not a copy of it.

  [[nodiscard]] bool isInteger() const { return kind >= Kind::Bool && kind <= Kind::Unsigned; }
};

/// Host code as a small tree language. Every node gives one scalar: an lvalue gives its address,
/// and an aggregate is built in place. Comments list the children, some of which may be null.
struct Node {
  enum class Kind : uint8_t {
    Constant, ///< `value`; the bits of a double if the type is Float.
    Opaque,   ///< A new unknown.
    Local,    ///< The address of the slot `value`.
    Global,
    Function,
    Allocate, ///< The address of a new object.
    Load,     ///< (address). `value` is 1 for a member of `cudaDeviceProp`.
    Store,    ///< (address, value) -> address
    Copy,     ///< (destination, source) -> destination
    Zero,     ///< (address) -> address
    Forget,   ///< (address) -> address. What lies there becomes unknown.
    Binary,   ///< (a, b), by `op`
    Convert,  ///< (value), from the child's type
    Sequence, ///< (any) -> the last
    If,       ///< (condition, then, else). `value` is 1 for an `if` statement.
    Loop,     ///< (test, body), repeated until a Jump leaves. The label `value` follows it.
    Switch,   ///< (value, Jump to the default, Jumps to cases...)
    Label,    ///< The label `value`.
    Jump,     ///< To the label `value`, which lies ahead. As a case: (lowest, highest).
    Stop,     ///< The path ends: `abort`, a failed `assert`.
    Throw,
    Try, ///< (body, handlers...)
    /// As a callee: what overrides `function` in the first argument. An object with virtual
    /// functions starts with the constructor that made it, in place of its table.
    Overrider,
    /// (callee, address of an aggregate result, arguments...). `value` is the Api of a callee that
    /// only its type gives away.
    Call,
    Launch, ///< (kernel, grid, block, bytes, arguments...), with the two shapes by address.
  };
  Kind kind = Kind::Opaque;
  program::Op op = program::Op::Move;
  const Type *type = nullptr;
  int64_t value = 0;
  std::vector<const Node *> children;
  Function *function = nullptr;
  Global *global = nullptr;
  const clang::Stmt *origin = nullptr;
  std::string_view name; ///< Of the variable or member that is read or written.
  /// For each argument of a call, what the callee may write through it: null for nothing, and the
  /// void type for all of the object that it points into.
  std::vector<const Type *> written;
};

/// The first slots hold the parameters. The next holds the result, or the address to build it at.
struct Body {
  const Node *root = nullptr;
  uint32_t slots = 0;
};

struct Parameter {
  std::string name;
  const Type *type = nullptr;    ///< For a reference, what it refers to.
  bool byAddress = false;        ///< A reference or an aggregate.
  const Type *pointee = nullptr; ///< Only for functions of the CUDA runtime.
};

struct Function {
  const clang::FunctionDecl *declaration = nullptr;
  std::string_view name;      ///< For an operator, its symbol.
  std::string_view owner;     ///< The class of a method.
  Global *variable = nullptr; ///< Set, in place of the declaration, for a static initialiser.
  Api api = Api::None;
  bool constructor = false;
  bool isVirtual = false;
  bool kernel = false;
  bool onDevice = false; ///< A kernel, or a function that only kernels can call.
  bool library = false;
  bool followable = false; ///< It has a body that is worth running and means the same on the host.
  bool basic = false;    ///< Of a library that launches none of the user's kernels, such as C++'s.
  bool exported = false; ///< Other files can call it.
  bool foreign = false;  ///< Another file defines it, and it could be a launch wrapper.
  bool called = false;   ///< Some function of this file refers to it.
  bool addressTaken = false;
  bool launches = false; ///< It or a function that it refers to launches, names a kernel or encodes
                         ///< a tensor map.
  bool callsForeign = false;
  std::vector<Function *> references; ///< Those of a virtual function include its overriders.
  std::vector<Global *> writes;
  const Type *self = nullptr;        ///< The class of a method. Filled by HostCode::parametersOf.
  std::vector<Parameter> parameters; ///< `this` first. Likewise.
  Body body;                         ///< Filled by HostCode::bodyOf.

  [[nodiscard]] bool isMain() const { return name == "main" && owner.empty(); }
};

struct Global {
  const clang::VarDecl *declaration = nullptr; ///< Null for the flag of a static local.
  const Type *type = nullptr;                  ///< Only for variables on the device.
  bool zeroed = false;                         ///< It starts as zeros.
  bool initialised = false;                    ///< It starts as HostCode::initialiserOf leaves it.
  bool reassigned = false;                     ///< Some function writes it.
  bool staticLocal = false;
  bool library = false;
  bool onDevice = false;     ///< `__constant__`, `__device__` or `__managed__`.
  bool kernelsWrite = false; ///< Any launch may change it.
  bool shifting = false;     ///< It may change between any two reads.
  Body initialiser;
};

/// Where a launch is written.
struct LaunchSite {
  SourceLocation location;
  SourceLocation expansion; ///< Of the macro that holds it, if any.
  Spelling block;
  Spelling bytes;
};

/// The host side of a translation unit. Functions are translated when they are first needed.
class HostCode {
public:
  virtual ~HostCode() = default;

  /// The functions that this file defines, callers before their callees.
  [[nodiscard]] virtual const std::vector<Function *> &functions() const = 0;
  virtual const std::vector<Parameter> &parametersOf(Function &function) = 0;
  virtual const Body &bodyOf(Function &function) = 0;
  virtual const Body &initialiserOf(Global &global) = 0;
  /// The function that a virtual call runs on an object that this constructor made. May be null.
  virtual Function *overriderOf(const Function &method, const Function &constructor) = 0;
  virtual std::string symbolOf(const Function &function) = 0;
  virtual std::string symbolOf(const Global &global) = 0;
  [[nodiscard]] virtual std::string textOf(const clang::Stmt *origin) const = 0;
  [[nodiscard]] virtual SourceLocation locationOf(const clang::Stmt *origin) const = 0;
  [[nodiscard]] virtual bool isInSystemHeader(const clang::Stmt *origin) const = 0;
  [[nodiscard]] virtual LaunchSite siteOf(const clang::Stmt *launch) const = 0;
};

/// The scalar types that the interpreter needs by itself.
inline const Type kVoidType{};
inline const Type kBoolType{Type::Kind::Bool, 1, 0, 1};
inline const Type kIntType{Type::Kind::Signed, 4};
inline const Type kUnsignedType{Type::Kind::Unsigned, 4};
inline const Type kSizeType{Type::Kind::Unsigned, 8};
inline const Type kOffsetType{Type::Kind::Signed, 8};
inline const Type kPointerType{Type::Kind::Pointer, 8, 0, 1};
/// The only leaf of a `CUtensorMap`: the bytes of its box.
inline const Type kBoxType{Type::Kind::Unsigned, 8};
/// A `std::vector` holds the address of its elements and, at this offset, their number.
inline constexpr uint32_t kVectorSize = 8;

} // namespace smemlint::host
