#include "host/interpreter/syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace smemlint::host {
namespace {

using program::Op;
using Kind = Node::Kind;

bool anyNode(const Node *node, llvm::function_ref<bool(const Node &)> matches) {
  return node != nullptr && (matches(*node) || llvm::any_of(node->children, [&](const Node *child) {
                               return anyNode(child, matches);
                             }));
}

bool isSlot(const Node &node, int64_t slot) {
  return node.kind == Kind::Local && node.value == slot;
}

bool reads(const Node *tree, int64_t slot) {
  return anyNode(tree, [&](const Node &node) { return isSlot(node, slot); });
}

const Node &unconverted(const Node *node) {
  return node->kind == Kind::Convert ? unconverted(node->children[0]) : *node;
}

bool isShift(const Node &node) { return node.op >= Op::Shl && node.op <= Op::AShr; }

/// The stores to locals that lie in no branch.
void findPlainStores(const Node *node, llvm::SmallVectorImpl<const Node *> &stores) {
  if (node == nullptr) {
    return;
  }
  if (node->kind == Kind::Store && node->children[0]->kind == Kind::Local) {
    stores.push_back(node);
  }
  for (const Node *child : node->children) {
    findPlainStores(child, stores);
    if (node->kind == Kind::If) {
      break;
    }
  }
}

bool scales(const Node &store, const Node *test) {
  const int64_t slot = store.children[0]->value;
  const Node &value = unconverted(store.children[1]);
  if (value.kind != Kind::Binary || !store.type->isInteger() || !reads(test, slot)) {
    return false;
  }
  const auto isVariable = [&](const Node *operand) {
    const Node &read = unconverted(operand);
    return read.kind == Kind::Load && isSlot(*read.children[0], slot);
  };
  const bool swapped = value.op == Op::Mul && isVariable(value.children[1]);
  const Node &by = unconverted(value.children[swapped ? 0 : 1]);
  if (!isVariable(value.children[swapped ? 1 : 0]) || by.kind != Kind::Constant || by.value < 1) {
    return false;
  }
  if (value.op == Op::Add) {
    return anyNode(
        test, [&](const Node &node) { return isShift(node) && reads(node.children[1], slot); });
  }
  return isShift(value) || (value.op >= Op::Mul && value.op <= Op::SDiv && by.value > 1);
}

} // namespace

bool leaves(const Node *node) {
  if (node != nullptr && node->kind == Kind::Sequence && !node->children.empty()) {
    return leaves(node->children.back());
  }
  return node != nullptr &&
         (node->kind == Kind::Jump || node->kind == Kind::Stop || node->kind == Kind::Throw);
}

bool leadsToLaunch(const Node *node) {
  return anyNode(node, [](const Node &part) {
    const Function *function = part.function;
    return part.kind == Kind::Launch ||
           (function != nullptr &&
            (function->launches || function->kernel || configuresLaunch(function->api)));
  });
}

bool lacksTest(const Node &loop) {
  return !anyNode(loop.children[0], [](const Node &node) {
    return node.kind == Kind::Load || node.kind == Kind::Call;
  });
}

const Node *scalingStore(const Node &loop) {
  if (anyNode(loop.children[1], [](const Node &node) { return node.kind == Kind::Loop; })) {
    return nullptr;
  }
  const Node *test =
      loop.children[0] != nullptr ? loop.children[0] : loop.children[1]->children.back();
  llvm::SmallVector<const Node *> stores;
  findPlainStores(&loop, stores);
  const auto *found = llvm::find_if(stores, [&](const Node *store) {
    const auto competes = [&](const Node &other) {
      return &other != store && other.kind == Kind::Store &&
             isSlot(*other.children[0], store->children[0]->value);
    };
    return scales(*store, test) && !anyNode(&loop, competes);
  });
  return found != stores.end() ? *found : nullptr;
}

} // namespace smemlint::host
