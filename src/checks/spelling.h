#pragma once

#include "checks/kernel.h"

#include <string>

namespace smemlint::checks {

/// What a language calls the things that advice names.
struct Vocabulary {
  std::string blockBarrier;
  std::string warpBarrier;
  std::string atomicAdd;
  std::string optIn; ///< Completes "before the launch, ...".
};

const Vocabulary &vocabularyOf(const Kernel &kernel);

/// "1 byte", "4 bytes".
std::string counted(uint64_t count, const std::string &noun);
/// "thread (3,0,0)", and its block if that is not the cluster's first. Fortran and Julia count
/// from 1.
std::string spell(const Kernel &kernel, const execute::Thread &thread);
/// A subscript that counts from 0, as the source writes it for a dimension of `extent` elements.
int64_t sourceSubscript(const Kernel &kernel, uint32_t object, int64_t index, uint64_t extent);
/// "128 threads", "16x16 threads".
std::string spellBlock(const Dim3 &block);
/// "tile[3].x"; "4-byte element 3 of 'raw'" where a byte buffer holds wider values; "a cell such as
/// bins[7]" where the data decides.
std::string spellCell(const Kernel &kernel, const execute::Access &access);
/// "float tile[16][17]", "real tile(17, 0:15)".
std::string spellDeclaration(const Kernel &kernel, uint32_t object);
/// "reads", "writes" and so on.
std::string verbOf(const execute::Access &access);
/// "thread (3,0,0) writes tile[3]".
std::string spellAccess(const Kernel &kernel, const execute::Access &access);
/// "512 bytes ('n * 4')": a launch's dynamic size as the user wrote it.
std::string spellDynamicSize(const symbolic::Scenario &scenario);

} // namespace smemlint::checks
