#include "lower/ptx/translator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

namespace smemlint::lower::ptx {
namespace {

struct Entry {
  void (*emit)(Emitter &) = nullptr;
  bool registersOnly = false;
};

llvm::StringMap<Entry> collectHandlers() {
  llvm::StringMap<Entry> entries;
  const auto add = [&](llvm::ArrayRef<Handler> handlers, bool registersOnly) {
    for (const Handler &handler : handlers) {
      entries[handler.opcode] = {handler.emit, registersOnly};
    }
  };
  add(arithmeticHandlers(), true);
  add(bitHandlers(), true);
  add(memoryHandlers(), false);
  add(synchronisationHandlers(), false);
  add(asyncHandlers(), false);
  add(matrixHandlers(), false);
  add(tensorCoreHandlers(), false);
  return entries;
}

/// An unknown opcode is taken to compute on registers; reading a `[memory]` operand as one fails.
Entry findHandler(llvm::StringRef opcode) {
  static const llvm::StringMap<Entry> kEntries = collectHandlers();
  for (llvm::StringRef prefix = opcode;; prefix = prefix.rsplit('.').first) {
    if (const auto found = kEntries.find(prefix); found != kEntries.end()) {
      return found->second;
    }
    if (!prefix.contains('.')) {
      break;
    }
  }
  if (maySynchronise(opcode) || opcode.starts_with(".")) {
    return {[](Emitter &e) { e.fail(); }};
  }
  return {[](Emitter &e) { e.writeOpaque(); }, true};
}

/// A `.b128` register is kept as two registers with these names.
std::vector<Operand> halvesOf(const Operand &wide) {
  return {{Operand::Kind::Name, wide.name + " low"}, {Operand::Kind::Name, wide.name + " high"}};
}

Statement withWideRegistersSplit(Statement statement, llvm::ArrayRef<Scope> scopes) {
  for (Operand &operand : statement.operands) {
    std::vector<Operand> halves = halvesOf(operand);
    if (llvm::any_of(scopes, [&](const Scope &scope) { return scope.contains(halves[0].name); })) {
      operand = {.kind = Operand::Kind::Vector, .items = std::move(halves)};
    }
  }
  return statement;
}

bool fitsRegister(llvm::Type *type) {
  const uint64_t bits = type->getPrimitiveSizeInBits().getKnownMinValue();
  return type->isPointerTy() || (bits > 0 && bits <= 64);
}

void eraseBlocks(llvm::Function &function, llvm::BasicBlock *first) {
  const auto blocks = llvm::make_range(first->getIterator(), function.end());
  for (llvm::BasicBlock &block : blocks) {
    block.dropAllReferences();
  }
  function.erase(blocks.begin(), blocks.end());
}

/// Puts the code that runs from `first` to the end of `last` in front of `call`.
void insertBefore(llvm::CallInst &call, llvm::BasicBlock *first, llvm::BasicBlock *last) {
  llvm::BasicBlock *head = call.getParent();
  if (first != last) {
    llvm::BasicBlock *tail = head->splitBasicBlock(&call);
    head->getTerminator()->setSuccessor(0, first);
    llvm::IRBuilder<>(last).CreateBr(tail)->setDebugLoc(call.getDebugLoc());
    return;
  }
  head->splice(call.getIterator(), first);
  first->eraseFromParent();
}

} // namespace

bool maySynchronise(llvm::StringRef text) {
  static constexpr llvm::StringRef kWords[] = {"shared", "bar", "sync", "fence", "tcgen05", "wgmma",
                                               "call",   "bra", "brx",  "ret;",  "exit"};
  return text == "ret" ||
         llvm::any_of(kWords, [&](llvm::StringRef word) { return text.contains(word); });
}

llvm::SmallVector<llvm::Type *> resultTypes(const llvm::CallInst &call) {
  if (auto *members = llvm::dyn_cast<llvm::StructType>(call.getType())) {
    return llvm::SmallVector<llvm::Type *>(members->elements());
  }
  return llvm::SmallVector<llvm::Type *>(call.getType()->isVoidTy() ? 0 : 1, call.getType());
}

std::optional<Translator::Names> Translator::asmNames(const llvm::CallInst &call) {
  Names names;
  const auto constraints = llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->ParseConstraints();
  for (const auto [index, constraint] : llvm::enumerate(constraints)) {
    const std::string name = "$" + std::to_string(index);
    if (constraint.isIndirect) {
      return std::nullopt;
    }
    if (constraint.Type == llvm::InlineAsm::isOutput) {
      names.results.push_back(name);
    } else if (constraint.Type == llvm::InlineAsm::isInput) {
      // A "+r" operand arrives as an output and an input that gives the output's number.
      const bool tied = !constraint.Codes.empty() && llvm::isDigit(constraint.Codes[0].front());
      names.arguments.push_back(tied ? "$" + constraint.Codes[0] : name);
    }
  }
  return names;
}

void Translator::replaceAsm(llvm::CallInst &call) {
  const llvm::StringRef text = llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getAsmString();
  const std::optional<Names> names = asmNames(call);
  const std::optional<std::string> fault = names ? replace(call, text, *names) : "";
  if (!fault) {
    return;
  }
  const std::string culprit =
      fault->empty() ? text.trim().take_until([](char c) { return c == '\n'; }).take_front(60).str()
                     : *fault;
  llvm::IRBuilder<> ir(&call);
  const OpCall unknown{Op::UnknownCall, 0,
                       static_cast<uint16_t>(maySynchronise(text) ? kMaySync : 0), 1,
                       "asm " + culprit};
  call.replaceAllUsesWith(emitOp(ir, unknown, call.getType(), Values(call.args())));
  call.eraseFromParent();
}

bool Translator::replaceCall(llvm::CallInst &call, llvm::StringRef text) {
  Names names;
  for (size_t index = 0, count = resultTypes(call).size(); index < count; ++index) {
    names.results.push_back("r" + std::to_string(index));
  }
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    names.arguments.push_back("$" + std::to_string(index));
  }
  std::vector<Scope> asmScopes = std::exchange(scopes_, std::vector<Scope>(2));
  const bool replaced = !replace(call, text, names);
  scopes_ = std::move(asmScopes);
  return replaced;
}

std::optional<std::string> Translator::replace(llvm::CallInst &call, llvm::StringRef text,
                                               const Names &names) {
  const auto statements = parse(text);
  if (!statements || !llvm::all_of(resultTypes(call), fitsRegister) ||
      !llvm::all_of(call.args(), [](Value *value) { return fitsRegister(value->getType()); })) {
    return "";
  }
  // The code goes into new blocks at the function's end, where it is easy to throw away.
  auto *first = llvm::BasicBlock::Create(call.getContext(), "", &function_);
  llvm::IRBuilder<> ir(first);
  ir.SetCurrentDebugLocation(call.getDebugLoc());
  bind(ir, call, names);
  labels_.clear();
  for (const Statement &statement : *statements) {
    if (!translate(ir, statement)) {
      eraseBlocks(function_, first);
      return statement.opcode;
    }
  }
  for (const auto &[name, block] : labels_) {
    if (block->empty() && block != ir.GetInsertBlock()) {
      eraseBlocks(function_, first);
      return "bra " + name.str();
    }
  }
  if (!names.results.empty()) {
    call.replaceAllUsesWith(collectResults(ir, call, names));
  }
  insertBefore(call, first, ir.GetInsertBlock());
  call.eraseFromParent();
  return std::nullopt;
}

void Translator::bind(llvm::IRBuilderBase &ir, const llvm::CallInst &call, const Names &names) {
  Scope &scope = scopes_.front();
  scope.clear();
  const llvm::SmallVector<llvm::Type *> types = resultTypes(call);
  for (const auto [name, type] : llvm::zip(names.results, types)) {
    scope[name] = createSlot(function_, type);
    ir.CreateStore(llvm::Constant::getNullValue(type), scope[name]);
  }
  const Statement none;
  Emitter e(ir, none, scopes_);
  for (const auto [name, argument] : llvm::zip(names.arguments, call.args())) {
    Value *&home = scope[name];
    if (home == nullptr && llvm::isa<llvm::ConstantInt>(argument)) {
      home = argument;
      continue;
    }
    if (home == nullptr) {
      home = createSlot(function_, argument->getType());
    }
    llvm::Type *type = llvm::cast<llvm::AllocaInst>(home)->getAllocatedType();
    ir.CreateStore(e.convert(argument, type), home);
  }
}

Value *Translator::collectResults(llvm::IRBuilderBase &ir, const llvm::CallInst &call,
                                  const Names &names) {
  Value *all = llvm::PoisonValue::get(call.getType());
  for (unsigned index = 0; index < names.results.size(); ++index) {
    auto *slot = llvm::cast<llvm::AllocaInst>(scopes_.front()[names.results[index]]);
    Value *value = ir.CreateLoad(slot->getAllocatedType(), slot);
    all = call.getType()->isStructTy() ? ir.CreateInsertValue(all, value, index) : value;
  }
  return all;
}

bool Translator::translate(llvm::IRBuilderBase &ir, const Statement &statement) {
  switch (statement.kind) {
  case Statement::Kind::OpenScope:
    scopes_.emplace_back();
    return true;
  case Statement::Kind::CloseScope:
    scopes_.resize(std::max<size_t>(scopes_.size() - 1, 2));
    return true;
  case Statement::Kind::Registers:
    return declare(statement);
  case Statement::Kind::Label: {
    llvm::BasicBlock *block = labelled(statement.opcode);
    ir.CreateBr(block);
    ir.SetInsertPoint(block);
    return block->empty(); // Else the label is defined twice.
  }
  case Statement::Kind::Instruction:
    return llvm::StringRef(statement.opcode).contains(".b128")
               ? translateInstruction(ir, withWideRegistersSplit(statement, scopes_))
               : translateInstruction(ir, statement);
  }
  return false;
}

bool Translator::declare(const Statement &statement) {
  const auto type = ValueType::parse(llvm::StringRef(statement.opcode).drop_front());
  if (!type) {
    return false;
  }
  for (const Operand &name : statement.operands) {
    for (const Operand &part : statement.opcode == ".b128" ? halvesOf(name) : std::vector{name}) {
      scopes_.back()[part.name] = createSlot(function_, type->inIr(function_.getContext()));
    }
  }
  return true;
}

bool Translator::translateInstruction(llvm::IRBuilderBase &ir, const Statement &statement) {
  Emitter e(ir, statement, scopes_);
  const Entry entry = findHandler(statement.opcode);
  const auto emit = [&] { e.name() == "bra" ? branch(e) : entry.emit(e); };
  if (!statement.guard) {
    emit();
  } else if (entry.registersOnly) {
    e.guardWrites(e.read(*statement.guard, kPredicate));
    emit();
  } else {
    e.when(e.read(*statement.guard, kPredicate), emit);
  }
  return !e.failed();
}

void Translator::branch(Emitter &e) {
  e.ir.CreateBr(labelled(e.operand(0).name));
  e.ir.SetInsertPoint(llvm::BasicBlock::Create(function_.getContext(), "", &function_));
}

llvm::BasicBlock *Translator::labelled(llvm::StringRef name) {
  llvm::BasicBlock *&block = labels_[name];
  if (block == nullptr) {
    block = llvm::BasicBlock::Create(function_.getContext(), "", &function_);
  }
  return block;
}

} // namespace smemlint::lower::ptx
