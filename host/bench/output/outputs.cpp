#include "host/bench/output/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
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

enum Index { kDevice, kUnit, kSize, kRate, kMedian, kSpread, kSamples, kPeers, kOld, kStatus };

void append_percent(formats::Column& column, double share) {
  column.append_real(std::round(1000 * share) / 10);
}

void add_score(formats::Table& table, const Unit& unit, const Measurement& shown,
               const UnitScore& score) {
  table[kUnit].append_ascii(unit.name);
  table[kSize].append_ascii(unit.describe(shown.size));
  table[kRate].append_ascii(unit.describe_rate(shown.median));
  table[kMedian].append_uint(std::llround(shown.median));
  append_percent(table[kSpread], shown.spread);
  table[kSamples].append_uint(shown.samples);
  if (score.with_peers) append_percent(table[kPeers], score.with_peers->ratio());
  if (score.with_old) append_percent(table[kOld], score.with_old->ratio());
}

/// Leaves the cells that nothing has filled empty.
void finish_row(formats::Table& table, const DeviceResult& device, Status status) {
  table[kDevice].append_text(device.identity.name);
  table[kStatus].append_ascii(name_of(status));
  for (int index = kUnit; index < kStatus; ++index) {
    if (table[index].size() < table.row_count()) table[index].append_null();
  }
}

formats::Schema row_schema() {
  using enum Type;
  return {{"device", kText},     {"unit", kText},       {"size", kText},    {"rate", kText},
          {"median", kUint},     {"spread_pct", kReal}, {"samples", kUint}, {"of_peers_pct", kReal},
          {"of_old_pct", kReal}, {"status", kText}};
}

/// A row for each unit of each device. A device that failed before any was measured has one row.
formats::Table to_rows(const Results& results, const Scores& scores) {
  formats::Table table(row_schema());
  for (std::size_t place = 0; place < results.devices.size(); ++place) {
    const DeviceResult& device = results.devices[place];
    for (std::size_t index = 0; index < units().size(); ++index) {
      const UnitScore& score = scores[place][index];
      if (!score.shown) continue;
      add_score(table, units()[index], *score.shown, score);
      finish_row(table, device, device.is_sound() && !score.slow ? Status::kOk : device.status);
    }
    if (device.memory.checked_bytes > 0) {
      table[kUnit].append_ascii("memory");
      table[kSize].append_ascii(describe(device.memory));
      finish_row(table, device, device.is_sound() ? Status::kOk : device.status);
    }
    if (device.measurements.empty()) finish_row(table, device, device.status);
  }
  return table;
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

Outputs::Outputs(const Destinations& to) {
  int printed = 0;
  for (const std::string& path : {to.json, to.report, to.prometheus})
    printed += !path.empty() && system::is_standard_output(path);
  const bool wants_table = printed == 0 || !to.table.path.empty() || to.table.format;
  if (printed + (wants_table && system::is_standard_output(to.table.path)) > 1) {
    throw Failure("only one of the table, " + OptionName{"json"} + ", " + OptionName{"report"} +
                  " and " + OptionName{"prometheus"} + " can go to standard output");
  }

  if (!to.json.empty()) json_.emplace(to.json);
  if (!to.report.empty()) report_.emplace(to.report);
  if (!to.prometheus.empty()) prometheus_.emplace(to.prometheus);
  if (wants_table) table_ = formats::open_table_writer(to.table, row_schema());
}

bool Outputs::write(const Results& results, const Scores& scores, const JobContext& context) {
  bool written = true;
  const auto attempt = [&](auto& output, const auto& content) {
    if (!output) return;
    try {
      output->write(content());
      output->finish();
    } catch (const system::OutputClosed&) {
      return;  // its reader has seen enough, and the verdict still decides the exit status
    } catch (const Error& error) {
      context.on_diagnostic(Severity::kError, diagnostic_of(error));
      written = false;
    }
  };
  attempt(json_, [&] { return to_json(results); });
  attempt(report_, [&] { return to_html(results, scores); });
  attempt(prometheus_, [&] { return to_prometheus(results, scores); });
  attempt(table_, [&] { return table_->encode(to_rows(results, scores)); });
  return written;
}

}  // namespace gridmate::jobs::bench
