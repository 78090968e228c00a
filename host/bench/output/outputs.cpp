#include "host/bench/output/outputs.hpp"

#include <cmath>

#include "host/bench/measure/units.hpp"

namespace gridmate::jobs::bench {
namespace {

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
