#pragma once

// Typed fields of JSON objects. Each reader throws an Error that says which field is wrong.

#include <fmt/format.h>
#include <simdjson.h>

#include <optional>
#include <set>
#include <vector>

#include "core/error.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs::bench::json {

using simdjson::dom::element;

/// Programs disagree on which of two equal keys counts.
inline void require_distinct_keys(element value) {
  simdjson::dom::object object;
  if (value.get(object) != simdjson::SUCCESS) return;  // its reader misses the first field
  std::set<std::string_view> keys;
  for (const auto [key, unused] : object) {
    if (!keys.insert(key).second) throw Error(formats::excerpt(key) + " is given twice");
  }
}

/// `expected` completes "... is not".
template <class Value>
Value field(element object, std::string_view name, std::string_view expected) {
  Value value{};
  const simdjson::error_code failure = object[name].get(value);
  if (failure == simdjson::SUCCESS) return value;
  if (object[name].error() != simdjson::SUCCESS) throw Error(fmt::format("'{}' is missing", name));
  throw Error(fmt::format("'{}' is not {}", name, expected));
}

inline std::uint64_t whole_number(element object, std::string_view name) {
  return field<std::uint64_t>(object, name, "a whole number");
}

inline std::string text_field(element object, std::string_view name) {
  return object[name].is_null() ? "" : std::string(field<std::string_view>(object, name, "text"));
}

/// Reads each value of an array, and says which it was if that fails.
template <class Read>
auto list(element object, std::string_view name, const Read& read) {
  std::vector<decltype(read(object))> values;
  for (const element value : field<simdjson::dom::array>(object, name, "a list")) {
    try {
      require_distinct_keys(value);
      values.push_back(read(value));
    } catch (const Error& error) {
      throw Error(fmt::format("{}[{}]: {}", name, values.size(), error.what()));
    }
  }
  return values;
}

/// Whether a field is there, and not null.
inline bool has(element object, std::string_view name) {
  return object[name].error() == simdjson::SUCCESS && !object[name].is_null();
}

/// Reads an object that may be left out.
template <class Read>
auto part(element object, std::string_view name, const Read& read)
    -> std::optional<decltype(read(object))> {
  if (!has(object, name)) return std::nullopt;
  try {
    const element value = object[name];
    require_distinct_keys(value);
    return read(value);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

/// These two are for the values of a list.
inline std::string as_text(element value) {
  if (value.is_null()) return "";
  if (!value.is_string()) throw Error("it is not text");
  return std::string(std::string_view(value));
}

template <class Number>
std::optional<Number> as_number_or_null(element value) {
  Number number{};
  if (value.get(number) == simdjson::SUCCESS) return number;
  if (value.is_null()) return std::nullopt;
  throw Error("it is not a number of the right kind");
}

}  // namespace gridmate::jobs::bench::json
