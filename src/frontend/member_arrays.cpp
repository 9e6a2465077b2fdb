#include "frontend/member_arrays.h"

#include "smemlint/program/source_facts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

namespace smemlint::frontend {
namespace {

using namespace clang;

class MemberAnnotator : public ConstDynamicRecursiveASTVisitor {
public:
  bool VisitMemberExpr(const MemberExpr *use) override {
    auto *field = dyn_cast<FieldDecl>(use->getMemberDecl());
    if (field == nullptr || !field->getType()->isConstantArrayType() ||
        field->hasAttr<AnnotateAttr>()) {
      return true;
    }
    ASTContext &context = field->getASTContext();
    const RecordDecl &record = *field->getParent();
    if (!record.isUnion() && field->getFieldIndex() + 1 < llvm::range_size(record.fields()) &&
        !context.getSourceManager().isInSystemHeader(field->getLocation())) {
      const std::string note = std::string(program::kMemberAnnotation) + field->getName().str();
      field->addAttr(AnnotateAttr::CreateImplicit(context, note, nullptr, 0));
    }
    return true;
  }
};

} // namespace

void annotateMemberArrays(const DeclSet &parts) {
  if (llvm::none_of(parts, [](const Decl *part) { return part->hasAttr<CUDASharedAttr>(); })) {
    return;
  }
  MemberAnnotator annotator;
  for (const Decl *part : parts) {
    if (isa<FunctionDecl>(part)) {
      annotator.TraverseDecl(part);
    }
  }
}

} // namespace smemlint::frontend
