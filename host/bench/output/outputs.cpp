#include "host/bench/output/outputs.hpp"

#include <set>

#include "host/bench/output/json.hpp"
#include "host/bench/output/page/page.hpp"
#include "host/bench/output/prometheus.hpp"
#include "host/bench/output/rows.hpp"

namespace gridmate::jobs::bench {
namespace {

std::string destination(const std::string& path) {
  return system::is_standard_output(path) ? "standard output" : path;
}

}  // namespace

Outputs::Outputs(const Destinations& to) {
  std::set<std::string> taken;
  const auto reserve = [&](const std::string& path) {
    if (taken.insert(destination(path)).second || path == "/dev/null") return;
    throw Failure("only one of the table, " + OptionName{"json"} + ", " + OptionName{"report"} +
                  " and " + OptionName{"prometheus"} + " can go to " + destination(path));
  };
  for (const std::string& path : {to.json, to.report, to.prometheus}) {
    if (!path.empty()) reserve(path);
  }
  const bool wants_table =
      !taken.contains(destination("-")) || !to.table.path.empty() || to.table.format;
  if (wants_table) reserve(to.table.path);

  if (!to.json.empty()) json_.emplace(to.json);
  if (!to.report.empty()) report_.emplace(to.report);
  if (!to.prometheus.empty()) prometheus_.emplace(to.prometheus);
  if (wants_table) table_ = formats::open_table_writer(to.table, row_schema());
}

bool Outputs::write(const Results& results, const Standings& standings, const JobContext& context) {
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
  attempt(report_, [&] { return to_html(results, standings); });
  attempt(prometheus_, [&] { return to_prometheus(results, standings); });
  attempt(table_, [&] { return table_->encode(to_rows(results, standings)); });
  return written;
}

}  // namespace gridmate::jobs::bench
