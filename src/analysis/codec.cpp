#include "analysis/codec.h"

#include <nlohmann/json.hpp>

#include <tuple>

namespace smemlint {
namespace {

template <typename T> struct Fields {};

// A structured binding names every member, so a new member that is missing here does not compile.
#define SMEMLINT_FIELDS(Type, ...)                                                                 \
  template <> struct Fields<Type> {                                                                \
    static auto of(auto &object) {                                                                 \
      auto &[__VA_ARGS__] = object;                                                                \
      return std::tie(__VA_ARGS__);                                                                \
    }                                                                                              \
  }

SMEMLINT_FIELDS(Dim3, x, y, z);
SMEMLINT_FIELDS(SourceLocation, file, line, column);
SMEMLINT_FIELDS(RelatedPlace, location, message, role);
SMEMLINT_FIELDS(Witness::Scalar, name, parameter, offset, bytes, kind, bits, pointeeBytes,
                pointsToFloats);
SMEMLINT_FIELDS(Witness, grid, block, cluster, blockIndex, dynamicBytes, optIn, mayNotEnd, threads,
                byteOffset, arguments, unit);
SMEMLINT_FIELDS(Edit, begin, end, text);
SMEMLINT_FIELDS(Fix, title, edits);
SMEMLINT_FIELDS(Finding, rule, severity, message, location, kernel, variable, related, witness,
                fixes, fingerprint);
SMEMLINT_FIELDS(KernelReport, name, location, status, reason);
SMEMLINT_FIELDS(InputError, location, message, fatal);
SMEMLINT_FIELDS(Report, findings, kernels, errors, files);
SMEMLINT_FIELDS(launch::ExternalCall::Value, parameter, offset, value);
SMEMLINT_FIELDS(launch::ExternalCall, symbol, location, values);
SMEMLINT_FIELDS(launch::Overrides, block, dynamicBytes, arguments);
SMEMLINT_FIELDS(frontend::CompileCommand, file, directory, flags, architecture, hostOnly);
SMEMLINT_FIELDS(driver::KernelOverrides, kernelGlob, overrides);
SMEMLINT_FIELDS(driver::Job, request, checks, kernelGlobs, overrides, describeLaunches);
SMEMLINT_FIELDS(driver::UnitResult, report, pending, notices, launches, dependencies, neighbours,
                absentFiles, externalCalls, openWrappers);
SMEMLINT_FIELDS(driver::CacheEntry, result, contentHashes);

/// Only the members that can change a result.
template <> struct Fields<frontend::ParseRequest> {
  static auto of(auto &request) {
    auto &[command, cudaPath, cacheDirectory, buffers, instantiations, calls, wantsKernel,
           keepPreamble] = request;
    return std::tie(command, cudaPath, buffers, instantiations, calls);
  }
};

template <typename T>
concept Record = requires(T &object) { Fields<T>::of(object); };

} // namespace
} // namespace smemlint

namespace nlohmann {

template <smemlint::Record T> struct adl_serializer<T> {
  static void to_json(json &array, const T &record) {
    std::apply([&](const auto &...fields) { (array.emplace_back(fields), ...); },
               smemlint::Fields<T>::of(record));
  }
  static void from_json(const json &array, T &record) {
    size_t index = 0;
    std::apply([&](auto &...fields) { (array.at(index++).get_to(fields), ...); },
               smemlint::Fields<T>::of(record));
  }
};

template <typename T> struct adl_serializer<std::optional<T>> {
  static void to_json(json &value, const std::optional<T> &optional) {
    value = optional ? json(*optional) : json();
  }
  static void from_json(const json &value, std::optional<T> &optional) {
    optional = value.is_null() ? std::nullopt : std::optional(value.get<T>());
  }
};

} // namespace nlohmann

namespace smemlint::driver {
namespace {

std::string toBytes(const nlohmann::json &value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

template <typename T> std::optional<T> fromBytes(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<T>();
  } catch (const nlohmann::json::exception &) {
    return std::nullopt;
  }
}

} // namespace

std::string encode(const Job &job) { return toBytes(job); }
std::string encode(const UnitResult &result) { return toBytes(result); }
std::string encode(const CacheEntry &entry) { return toBytes(entry); }

std::optional<UnitResult> decodeResult(std::string_view bytes) {
  return fromBytes<UnitResult>(bytes);
}

std::optional<CacheEntry> decodeCacheEntry(std::string_view bytes) {
  return fromBytes<CacheEntry>(bytes);
}

} // namespace smemlint::driver
