#include "host/bench/output/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ctime>
#include <map>

#include "host/bench/measure/units.hpp"
#include "host/formats/output/row_encoder.hpp"

namespace gridmate::jobs::bench {
namespace {

/// It escapes as PGN does, once no line break is left.
std::string metric_label(std::string_view name, std::string_view value) {
  return fmt::format("{}={}", name, formats::pgn_string(value));
}

/// The format wants all the samples of a metric together.
class Metrics {
 public:
  void add(std::string_view name, std::string_view help, const std::vector<std::string>& labels,
           double value) {
    const std::string full = fmt::format("gridmate_bench_{}", name);
    std::string& lines = families_[full];
    if (lines.empty()) lines = fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", full, help);
    lines += labels.empty() ? full : fmt::format("{}{{{}}}", full, fmt::join(labels, ","));
    lines += fmt::format(" {:.12g}\n", value);
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, lines] : families_) all += lines;
    return all;
  }

 private:
  std::map<std::string, std::string> families_;
};

void add_rates(Metrics& metrics, const std::string& device, const std::vector<UnitScore>& scores) {
  for (std::size_t index = 0; index < scores.size(); ++index) {
    const UnitScore& score = scores[index];
    if (!score.shown) continue;
    const std::vector labels{device, metric_label("unit", units()[index].name),
                             metric_label("size", std::to_string(score.shown->size))};
    metrics.add("items_per_second", "The median rate. Rates compare only at one size.", labels,
                score.shown->median);
    metrics.add("spread_ratio", "The range of the middle half of the samples, over their median.",
                labels, score.shown->spread);
    if (score.with_peers)
      metrics.add("of_peers_ratio", "The rate over that of its kind.", labels,
                  score.with_peers->ratio());
    if (score.with_old)
      metrics.add("of_old_ratio", "The rate over that of the old run.", labels,
                  score.with_old->ratio());
  }
}

void add_telemetry(Metrics& metrics, const std::string& device, const Telemetry& telemetry) {
  for (std::size_t gauge = 0; gauge < kGauges.size(); ++gauge) {
    const GaugeNames& names = kGauges[gauge];
    if (const std::optional<double> value = telemetry.typical(static_cast<Gauge>(gauge))) {
      metrics.add(names.metric, fmt::format("The GPU's {} in the run.", names.title), {device},
                  *value * names.to_base_unit);
    }
  }
  for (const Throttle& throttle : kThrottles) {
    if (const std::optional<double> share = telemetry.share_with(throttle)) {
      metrics.add("throttled_ratio", "The share of the readings with that reason for a low clock.",
                  {device, metric_label("reason", throttle.key)}, *share);
    }
  }
}

void add_device(Metrics& metrics, const DeviceResult& device,
                const std::vector<UnitScore>& scores) {
  const Identity& identity = device.identity;
  const std::string name = metric_label("device", identity.name);
  metrics.add(
      "device_info", "What the device is.",
      {name, metric_label("host", identity.host), metric_label("kind", identity.kind),
       metric_label("uuid", identity.uuid), metric_label("pci_address", identity.pci_address)},
      1);
  for (const std::string_view status : kStatusNames) {
    metrics.add("device_status", "1 for the status that the device has.",
                {name, metric_label("status", status)}, status == name_of(device.status) ? 1 : 0);
  }
  metrics.add("too_noisy", "1 if it is too noisy to tell whether the device is slow.", {name},
              device.too_noisy ? 1 : 0);
  metrics.add("memory_checked_bytes", "The memory that a burn-in has checked.", {name},
              static_cast<double>(device.memory.checked_bytes));
  add_rates(metrics, name, scores);
  add_telemetry(metrics, name, device.telemetry);
}

}  // namespace

std::string to_prometheus(const Results& results, const Scores& scores) {
  Metrics metrics;
  metrics.add("passed", "1 if the run has passed.", {}, results.findings().empty() ? 1 : 0);
  metrics.add("duration_seconds", "How long it measured.", {}, results.seconds);
  if (std::tm start{}; strptime(results.started.c_str(), "%FT%TZ", &start) != nullptr)
    metrics.add("start_time_seconds", "When it started, in Unix time.", {},
                static_cast<double>(timegm(&start)));
  for (std::size_t place = 0; place < results.devices.size(); ++place)
    add_device(metrics, results.devices[place], scores[place]);
  return metrics.text();
}

}  // namespace gridmate::jobs::bench
