#pragma once

#include <tuple>

/// Lists the members of a struct that crosses between processes or is cached. A structured binding
/// must name every member, so one that is missing here does not compile.
#define SMEMLINT_FIELDS(...)                                                                       \
  static auto fieldsOf(auto &self) {                                                               \
    auto &[__VA_ARGS__] = self;                                                                    \
    return std::tie(__VA_ARGS__);                                                                  \
  }
