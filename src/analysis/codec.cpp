#include "analysis/codec.h"

#include <nlohmann/json.hpp>

#include <tuple>

namespace smemlint {
namespace {

template <typename T>
concept Record = requires(T &object) { T::fieldsOf(object); };

} // namespace
} // namespace smemlint

namespace nlohmann {

template <smemlint::Record T> struct adl_serializer<T> {
  static void to_json(json &array, const T &record) {
    std::apply([&](const auto &...fields) { (array.emplace_back(fields), ...); },
               T::fieldsOf(record));
  }
  static void from_json(const json &array, T &record) {
    size_t index = 0;
    std::apply([&](auto &...fields) { (array.at(index++).get_to(fields), ...); },
               T::fieldsOf(record));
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

namespace smemlint::analysis {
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

} // namespace smemlint::analysis
