#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <set>

#include "core/diagnostic.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/output/json.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs::bench {
namespace {

using simdjson::dom::element;

/// Room for some fifty thousand devices.
constexpr std::size_t kMostBytes = std::size_t{256} << 20;

/// No run measures less, and a ratio to less could be infinite.
constexpr double kLeastRate = 1e-9;

/// Programs disagree on which of two equal keys counts.
void require_distinct_keys(element value) {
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

std::uint64_t whole_number(element object, std::string_view name) {
  return field<std::uint64_t>(object, name, "a whole number");
}

std::string text_field(element object, std::string_view name) {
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

Measurement read_measurement(element object) {
  Measurement one{text_field(object, "unit"), whole_number(object, "size"),
                  field<double>(object, "median", "a number"),
                  field<double>(object, "spread", "a number"), whole_number(object, "samples")};
  const auto unit = std::ranges::find(units(), one.unit, &Unit::name);
  if (unit == units().end()) throw Error(formats::excerpt(one.unit) + " is no unit");
  if (std::ranges::count(unit->sizes, one.size) == 0) {
    throw Error(fmt::format("{} has no size {}", one.unit, one.size));
  }
  if (one.median < kLeastRate) throw Error("'median' is too low to be a rate");
  if (one.spread < 0) throw Error("'spread' is below 0");
  if (one.samples == 0) throw Error("'samples' is 0");
  return one;
}

/// A gap in a ladder would let a device that ends there go without comparison.
void require_whole_ladders(const DeviceResult& device) {
  for (const Unit& unit : units()) {
    const std::uint64_t largest = std::max(device.largest_size(unit.name), unit.sizes.front());
    for (const std::uint64_t size : unit.sizes) {
      if (size > largest || device.find(unit.name, size) != nullptr) continue;
      throw Error(fmt::format("it has no measurement of {} ({})", unit.name, unit.describe(size)));
    }
  }
}

void require_distinct_measurements(const DeviceResult& device) {
  for (const Measurement& one : device.measurements) {
    if (device.find(one.unit, one.size) == &one) continue;
    throw Error(fmt::format("it has two measurements of {} at size {}", one.unit, one.size));
  }
}

DeviceResult read_device(element object) {
  DeviceResult device{.identity = {text_field(object, "name"), text_field(object, "host"),
                                   text_field(object, "kind"), text_field(object, "uuid"),
                                   text_field(object, "pci_address")},
                      .measurements = list(object, "measurements", read_measurement)};
  const std::string status = text_field(object, "status");
  const auto index = std::ranges::find(kStatusNames, status) - kStatusNames.begin();
  if (index == std::ssize(kStatusNames)) throw Error(formats::excerpt(status) + " is no status");
  device.status = static_cast<Status>(index);
  require_distinct_measurements(device);
  if (device.is_sound()) require_whole_ladders(device);
  return device;
}

void require_our_versions(element root) {
  std::string_view format;
  if (root["format"].get(format) != simdjson::SUCCESS || format != kJsonFormat) {
    throw Error("it was not written by `gridmate bench " + spelt(OptionName{"json"}) + "`");
  }
  if (const std::uint64_t version = whole_number(root, "version"); version != kJsonVersion) {
    throw Error(fmt::format("its format is version {}{}, and this gridmate reads version {}",
                            version, version > kJsonVersion ? ", which is newer" : "",
                            kJsonVersion));
  }
  if (const std::uint64_t work = whole_number(root, "work_version"); work != kWorkVersion) {
    throw Error(fmt::format("it timed version {} of the work, and this gridmate does version {}",
                            work, kWorkVersion));
  }
}

std::vector<DeviceResult> parse(std::string_view json) {
  if (json.size() > kMostBytes)
    throw Error("it is too large to be from `gridmate bench " + spelt(OptionName{"json"}) + "`");
  formats::consume(json, formats::kUtf8Mark);
  if (trim(json).empty()) throw Error("it is empty");
  simdjson::dom::parser parser;
  element root;
  if (const auto failure = parser.parse(json.data(), json.size()).get(root)) {
    throw Error(fmt::format("it is not JSON: {}", simdjson::error_message(failure)));
  }
  require_our_versions(root);
  require_distinct_keys(root);
  return list(root, "devices", read_device);
}

}  // namespace

std::vector<DeviceResult> read_old_run(const std::string& path) {
  formats::Reader reader(formats::stream_from_file(std::make_shared<formats::InputFile>(path)));
  try {
    std::string json;
    for (std::string_view bytes; json.size() <= kMostBytes && !(bytes = reader.peek()).empty();) {
      json += bytes;
      reader.skip(bytes.size());
    }
    return parse(json);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot compare with {}: {}", path, error.what()));
  }
}

}  // namespace gridmate::jobs::bench
