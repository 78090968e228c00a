#include "host/bench/output/outputs.hpp"

namespace gridmate::jobs::bench {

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
