#include "host/ast/translator.h"

#include <clang/AST/RecordLayout.h>

namespace smemlint::host {
namespace {

using program::Op;

const clang::MemberExpr *asBitField(const clang::Expr &place) {
  const auto *access = llvm::dyn_cast<clang::MemberExpr>(place.IgnoreParens());
  return access != nullptr && access->refersToBitField() ? access : nullptr;
}

const clang::FieldDecl &fieldOf(const clang::MemberExpr &access) {
  return *llvm::cast<clang::FieldDecl>(access.getMemberDecl());
}

} // namespace

std::optional<Translator::Bits> Translator::bitsOf(const clang::FieldDecl &member) {
  const clang::RecordDecl &record = *member.getParent();
  if (member.isInvalidDecl() || record.isInvalidDecl() || record.isDependentContext()) {
    return std::nullopt;
  }
  const uint64_t first = context_.getFieldOffset(&member);
  const unsigned width = member.getBitWidthValue();
  const uint64_t recordBits = context_.toBits(context_.getASTRecordLayout(&record).getSize());
  const auto *derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record);
  if (derived != nullptr && derived->getNumBases() != 0) {
    return std::nullopt;
  }
  // A union or a kernel most often reads the fields together as 32 bits.
  for (const clang::QualType word :
       {context_.UnsignedIntTy, context_.UnsignedShortTy, context_.UnsignedCharTy}) {
    const uint64_t size = context_.getTypeSize(word);
    const uint64_t start = first / size * size;
    const auto intrudes = [&](const clang::FieldDecl *other) {
      const uint64_t at = context_.getFieldOffset(other);
      return !other->isBitField() && at < start + size &&
             at + context_.getTypeSize(other->getType()) > start;
    };
    if (first + width <= start + size && start + size <= recordBits &&
        llvm::none_of(record.fields(), intrudes)) {
      return Bits{code_.typeOf(word), static_cast<int64_t>(start / 8),
                  static_cast<unsigned>(first - start), width};
    }
  }
  return std::nullopt;
}

const Node *Translator::readBitField(const Expr &place) {
  const clang::MemberExpr *access = asBitField(place);
  const std::optional<Bits> bits = access != nullptr ? bitsOf(fieldOf(*access)) : std::nullopt;
  if (!bits) {
    return nullptr;
  }
  Node *word = load(offset(expression(access->getBase()), bits->offset), bits->word);
  word->origin = access;
  const Node *value =
      binary(Op::And, &kOffsetType,
             binary(Op::AShr, &kOffsetType, convert(word, &kOffsetType), constant(bits->shift)),
             constant((int64_t{1} << bits->width) - 1));
  if (place.getType()->isSignedIntegerOrEnumerationType()) {
    const Node *sign = constant(int64_t{1} << (bits->width - 1));
    value = binary(Op::Sub, &kOffsetType, binary(Op::Xor, &kOffsetType, value, sign), sign);
  }
  return convert(value, code_.typeOf(place.getType()));
}

const Node *Translator::assignBitField(const Expr &place, const Expr &value) {
  const clang::MemberExpr *access = asBitField(place);
  const std::optional<Bits> bits = access != nullptr ? bitsOf(fieldOf(*access)) : std::nullopt;
  if (!bits) {
    return nullptr;
  }
  const Node *object = temporary();
  return sequence({store(object, expression(access->getBase())),
                   storeBits(load(object, &kPointerType), *bits, operand(&value)),
                   make(Kind::Opaque, &kPointerType)});
}

const Node *Translator::storeBits(const Node *object, const Bits &bits, const Node *value) {
  const int64_t mask = (int64_t{1} << bits.width) - 1;
  const Node *address = offset(object, bits.offset);
  const Node *own =
      binary(Op::Shl, &kOffsetType,
             binary(Op::And, &kOffsetType, convert(value, &kOffsetType), constant(mask)),
             constant(bits.shift));
  const Node *others =
      binary(Op::And, &kOffsetType, convert(load(address, bits.word), &kOffsetType),
             constant(UINT32_MAX & ~(mask << bits.shift)));
  return store(address, convert(binary(Op::Or, &kOffsetType, own, others), bits.word));
}

const Node *Translator::forgetBitField(const Node *object, const clang::FieldDecl &member) {
  const std::optional<Bits> bits = bitsOf(member);
  return sequence({bits ? make(Kind::Forget, bits->word, {offset(object, bits->offset)})
                        : make(Kind::Forget, &kVoidType, {object}),
                   make(Kind::Opaque, &kPointerType)});
}

} // namespace smemlint::host
