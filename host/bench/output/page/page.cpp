#include "host/bench/output/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/page/html.hpp"
#include "host/bench/output/page/style.hpp"
#include "host/system/output_file.hpp"

namespace gridmate::jobs::bench {
namespace page {
namespace {

std::string run_line(std::string_view which, const RunName& run) {
  return fmt::format("<dt>{}</dt><dd>{}{} · {} · gridmate {}</dd>\n", which,
                     system::is_standard_output(run.file) ? "" : escaped(run.file) + " · ",
                     escaped(run.started), escaped(run.devices), escaped(run.program_version));
}

std::string summary(const Results& results) {
  const std::vector<std::string> findings = results.findings();
  std::string items;
  for (const std::string& line : findings) items += "<li>" + escaped(line) + "</li>\n";
  for (const std::string& line : results.warnings()) {
    items += "<li>Warning: " + escaped(line) + "</li>\n";
  }
  return fmt::format(
      "<h1>gridmate bench: <span{}>{}</span></h1>\n<dl>{}{}</dl>\n"
      "<p>Devices: {}, of which {} failed · {} of {:.0f} s · tolerance {:g}% · work version {} · "
      "floating-point and tensor units are not exercised</p>\n<ul>{}</ul>\n",
      bad_if(!findings.empty()), findings.empty() ? "passed" : "failed",
      run_line("This run", results.name()),
      results.old_run ? run_line("Old run", *results.old_run) : "", results.devices.size(),
      std::ranges::count_if(results.devices, has_failed), results.burn_in ? "burn-in" : "run",
      results.seconds, 100 * results.tolerance, kWorkVersion, items);
}

}  // namespace
}  // namespace page

std::string to_html(const Results& results, const Scores& scores) {
  const std::string by_node = results.devices.size() > 1 ? page::rates_by_node(results, scores) +
                                                               page::sensors_by_node(results)
                                                         : "";
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gridmate bench, {}</title>
<style>{}</style>
</head>
<body>
{}{}{}{}</body>
</html>
)",
                     page::escaped(results.started), kReportStyle, page::summary(results),
                     page::rates_by_device(results, scores), by_node,
                     page::rates_by_size(results, scores));
}

}  // namespace gridmate::jobs::bench
