#include "host/ast/translator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {

using clang::Stmt;
using llvm::dyn_cast;

const Body &AstCode::bodyOf(Function &function) {
  if (function.body.root == nullptr) {
    function.body = function.variable != nullptr ? initialiserOf(*function.variable)
                                                 : Translator(*this).translate(function);
  }
  return function.body;
}

const Body &AstCode::initialiserOf(Global &global) {
  if (global.initialiser.root == nullptr) {
    global.initialiser = Translator(*this).translate(global);
  }
  return global.initialiser;
}

Body Translator::translate(Function &function) {
  const clang::FunctionDecl &definition = *function.declaration;
  const std::vector<Parameter> &parameters = code_.parametersOf(function);
  if (parameters.size() > definition.getNumParams()) {
    this_ = load(temporary(), &kPointerType);
    const clang::CXXRecordDecl *owner = llvm::cast<clang::CXXMethodDecl>(definition).getParent();
    if (owner->isLambda()) {
      owner->getCaptureFields(captures_, capturedThis_);
    }
  }
  for (const clang::ParmVarDecl *parameter : definition.parameters()) {
    const bool byAddress = parameters[slots_].byAddress;
    addresses_[parameter] = byAddress ? load(temporary(), &kPointerType) : temporary();
  }
  resultSlot_ = slots_++;
  const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&definition);
  const Node *members = constructor != nullptr ? initialiseMembers(*constructor) : nullptr;
  const Node *root = sequence({members, statement(definition.getBody()), label(0)});
  return {root, slots_};
}

Body Translator::translate(Global &global) {
  slots_ = 1;
  const Node *root = initialise(addressOf(global), global.declaration->getInit());
  return {root, slots_};
}

const Node *Translator::initialiseMembers(const clang::CXXConstructorDecl &constructor) {
  Nodes steps;
  for (const clang::CXXCtorInitializer *initialiser : constructor.inits()) {
    const Node *address = nullptr;
    if (initialiser->isMemberInitializer()) {
      address = field(this_, *initialiser->getMember());
    } else if (initialiser->isDelegatingInitializer()) {
      address = this_;
    } else if (initialiser->isBaseInitializer() && !initialiser->isBaseVirtual()) {
      const clang::CXXRecordDecl *base = initialiser->getBaseClass()->getAsCXXRecordDecl();
      address = baseOf(this_, constructor.getParent(), base);
    }
    if (address != nullptr) {
      steps.push_back(initialise(address, initialiser->getInit()));
    }
  }
  return sequence(std::move(steps));
}

int64_t Translator::labelOf(const void *target) {
  return labels_.try_emplace(target, nextLabel_++).first->second;
}

const Node *Translator::statement(const Stmt *stmt) {
  if (stmt == nullptr) {
    return nullptr;
  }
  if (const auto *expr = dyn_cast<clang::Expr>(stmt)) {
    return expression(expr);
  }
  Nodes steps;
  switch (stmt->getStmtClass()) {
  case Stmt::DeclStmtClass:
    for (const clang::Decl *declared : llvm::cast<clang::DeclStmt>(stmt)->decls()) {
      if (const auto *variable = dyn_cast<clang::VarDecl>(declared)) {
        steps.push_back(declare(*variable));
      }
    }
    return sequence(std::move(steps));
  case Stmt::IfStmtClass:
    return ifStatement(*llvm::cast<clang::IfStmt>(stmt));
  case Stmt::ForStmtClass:
  case Stmt::CXXForRangeStmtClass:
  case Stmt::WhileStmtClass:
  case Stmt::DoStmtClass:
    return loopStatement(*stmt);
  case Stmt::SwitchStmtClass:
    return switchStatement(*llvm::cast<clang::SwitchStmt>(stmt));
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    return sequence(
        {label(labelOf(stmt)), statement(llvm::cast<clang::SwitchCase>(stmt)->getSubStmt())});
  case Stmt::LabelStmtClass:
    return labelStatement(*llvm::cast<clang::LabelStmt>(stmt));
  case Stmt::GotoStmtClass:
    return gotoStatement(*llvm::cast<clang::GotoStmt>(stmt));
  case Stmt::BreakStmtClass:
    return jump(break_);
  case Stmt::ContinueStmtClass:
    return jump(continue_);
  case Stmt::ReturnStmtClass:
    return returnStatement(*llvm::cast<clang::ReturnStmt>(stmt));
  case Stmt::CXXTryStmtClass:
    return tryStatement(*llvm::cast<clang::CXXTryStmt>(stmt));
  case Stmt::GCCAsmStmtClass:
    for (const clang::Expr *output : llvm::cast<clang::GCCAsmStmt>(stmt)->outputs()) {
      steps.push_back(make(Kind::Forget, code_.typeOf(output->getType()), {expression(output)}));
    }
    return sequence(std::move(steps));
  case Stmt::CapturedStmtClass:
    return statement(llvm::cast<clang::CapturedStmt>(stmt)->getCapturedStmt());
  default:
    for (const Stmt *child : stmt->children()) {
      steps.push_back(statement(child));
    }
    return sequence(std::move(steps));
  }
}

const Node *Translator::declare(const clang::VarDecl &variable) {
  const clang::Expr *initialiser = variable.isInvalidDecl() ? nullptr : variable.getInit();
  if (variable.isStaticLocal() && initialiser != nullptr && !code_.globalOf(variable).initialised) {
    const Node *done = addressOf(code_.addFlag());
    const Node *first = sequence({initialise(addressOf(code_.globalOf(variable)), initialiser),
                                  store(done, constant(1, &kBoolType))});
    return make(Kind::If, &kVoidType, {load(done, &kBoolType), nullptr, first});
  }
  if (isGlobal(variable)) {
    return nullptr;
  }
  // Compilers build a named result in place, and code that points into it relies on that.
  const bool isResult =
      variable.isNRVOVariable() && code_.typeOf(variable.getType())->kind == Type::Kind::Aggregate;
  const Node *address = isResult ? load(slot(resultSlot_), &kPointerType) : temporary();
  addresses_[&variable] =
      variable.getType()->isReferenceType() ? load(address, &kPointerType) : address;
  Nodes steps{initialiser == nullptr
                  ? make(Kind::Forget, code_.typeOf(variable.getType()), {address})
                  : initialise(address, initialiser, nameOf(variable))};
  if (const auto *tuple = dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl *binding : tuple->flat_bindings()) {
      if (const clang::VarDecl *holder = binding->getHoldingVar()) {
        steps.push_back(declare(*holder));
      }
    }
  }
  return steps.size() == 1 ? steps.front() : sequence(std::move(steps));
}

const Node *Translator::ifStatement(const clang::IfStmt &stmt) {
  const Node *setUp =
      sequence({statement(stmt.getInit()), statement(stmt.getConditionVariableDeclStmt())});
  const Node *then = statement(stmt.getThen());
  const Node *otherwise = statement(stmt.getElse());
  return sequence({setUp, stmt.isConsteval() ? (stmt.isNegatedConsteval() ? then : otherwise)
                                             : choice(&kVoidType, stmt.getCond(), then, otherwise,
                                                      stmt.isConstexpr() ? 0 : 1)});
}

const Node *Translator::loopStatement(const Stmt &stmt) {
  if (const auto *counted = dyn_cast<clang::ForStmt>(&stmt)) {
    return sequence({statement(counted->getInit()),
                     loop({counted->getConditionVariableDeclStmt(), counted->getCond(), nullptr,
                           counted->getBody(), counted->getInc()})});
  }
  if (const auto *range = dyn_cast<clang::CXXForRangeStmt>(&stmt)) {
    return sequence({statement(range->getInit()), statement(range->getRangeStmt()),
                     statement(range->getBeginStmt()), statement(range->getEndStmt()),
                     loop({nullptr, range->getCond(), range->getLoopVarStmt(), range->getBody(),
                           range->getInc()})});
  }
  if (const auto *tested = dyn_cast<clang::WhileStmt>(&stmt)) {
    return loop(
        {tested->getConditionVariableDeclStmt(), tested->getCond(), nullptr, tested->getBody()});
  }
  const auto &repeated = llvm::cast<clang::DoStmt>(stmt);
  return loop({.test = repeated.getCond(), .body = repeated.getBody(), .testLast = true});
}

const Node *Translator::loop(const LoopParts &parts) {
  const llvm::SaveAndRestore end(break_, nextLabel_++);
  const llvm::SaveAndRestore next(continue_, nextLabel_++);
  const Node *test = statement(parts.beforeTest);
  if (parts.test != nullptr) {
    test = sequence({test, choice(&kVoidType, parts.test, nullptr, jump(break_))});
  }
  const Node *body = sequence({statement(parts.afterTest), statement(parts.body), label(continue_),
                               statement(parts.step), parts.testLast ? test : nullptr});
  return sequence({make(Kind::Loop, &kVoidType, {parts.testLast ? nullptr : test, body}, break_),
                   label(break_)});
}

const Node *Translator::switchStatement(const clang::SwitchStmt &stmt) {
  const llvm::SaveAndRestore end(break_, nextLabel_++);
  const Node *setUp =
      sequence({statement(stmt.getInit()), statement(stmt.getConditionVariableDeclStmt())});
  Nodes parts{operand(stmt.getCond()), jump(break_)};
  for (const clang::SwitchCase *item = stmt.getSwitchCaseList(); item != nullptr;
       item = item->getNextSwitchCase()) {
    if (const auto *range = dyn_cast<clang::CaseStmt>(item)) {
      const Node *lowest = operand(range->getLHS());
      const Node *highest = range->getRHS() != nullptr ? operand(range->getRHS()) : lowest;
      parts.push_back(make(Kind::Jump, &kVoidType, {lowest, highest}, labelOf(item)));
    } else {
      parts[1] = jump(labelOf(item));
    }
  }
  std::reverse(parts.begin() + 2, parts.end());
  Node *dispatch = make(Kind::Switch, &kVoidType, std::move(parts));
  dispatch->origin = stmt.getCond();
  return sequence({setUp, dispatch, statement(stmt.getBody()), label(break_)});
}

const Node *Translator::returnStatement(const clang::ReturnStmt &stmt) {
  const clang::Expr *value = stmt.getRetValue();
  const clang::VarDecl *named = stmt.getNRVOCandidate();
  if (value == nullptr || (named != nullptr && named->isNRVOVariable() &&
                           code_.typeOf(named->getType())->kind == Type::Kind::Aggregate)) {
    return jump(0);
  }
  const Node *result = slot(resultSlot_);
  const bool inPlace = typeOf(*value)->kind == Type::Kind::Aggregate;
  return sequence({initialise(inPlace ? load(result, &kPointerType) : result, value), jump(0)});
}

const Node *Translator::tryStatement(const clang::CXXTryStmt &stmt) {
  Nodes parts{statement(stmt.getTryBlock())};
  for (unsigned index = 0; index < stmt.getNumHandlers(); ++index) {
    parts.push_back(statement(stmt.getHandler(index)->getHandlerBlock()));
  }
  return make(Kind::Try, &kVoidType, std::move(parts));
}

const Node *Translator::labelStatement(const clang::LabelStmt &stmt) {
  Node *revisit = make(Kind::Sequence, &kVoidType);
  placedLabels_[stmt.getDecl()] = {revisit, slots_};
  return sequence({label(labelOf(stmt.getDecl())), revisit, statement(stmt.getSubStmt())});
}

const Node *Translator::gotoStatement(const clang::GotoStmt &stmt) {
  const auto [revisit, slots] = placedLabels_.lookup(stmt.getLabel());
  if (revisit == nullptr) {
    return jump(labelOf(stmt.getLabel()));
  }
  // A jump backwards is not followed. Instead, no earlier local keeps its value at the label.
  for (uint32_t index = revisit->children.size(); index < slots; ++index) {
    revisit->children.push_back(make(Kind::Forget, &kVoidType, {slot(index)}));
  }
  return nullptr;
}

} // namespace smemlint::host
