#include "host/bench/output/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/page/html.hpp"
#include "host/system/output_file.hpp"

namespace gridmate::jobs::bench {
namespace page {
namespace {

constexpr std::string_view kReportStyle = R"(
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5d6779; --line: #d9dee6;
  --paper: #fff; --track: #f1f3f7; --good: #2f6fc0; --bad: #c62f26; --pass: #1b7a43 }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ef; --faint: #9aa4b5; --line: #363e4c;
  --paper: #14181f; --track: #1f252f; --good: #6aa6f0; --bad: #ff7a6e; --pass: #56c687 } }
body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 1500px; margin: 2em auto; padding: 0 1.5em }
h1 { font-size: 1.7em; margin: 0 } h1 span { color: var(--pass) }
h2 { font-size: 1.2em; margin: 1.8em 0 0 }
p { margin: .2em 0 .8em } p, small { color: var(--faint) }
small { display: block; font-size: 11px; font-weight: normal }
ul { padding-left: 1.2em; max-height: 22em; overflow-y: auto }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1em; margin: .5em 0 }
dt { font-weight: bold } dd { margin: 0 } summary { cursor: pointer; margin: .8em 0 }
li, th, p, dd { overflow-wrap: anywhere }
.bad, h1 .bad { color: var(--bad) }
table { width: 100%; min-width: 1100px; table-layout: fixed; border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: 4px 14px 4px 0 }
thead th { position: sticky; top: 0; background: var(--paper); font-size: 13px; vertical-align: bottom }
thead th:first-child { width: 17% }
tbody th { font-weight: normal } td { font-size: 12px }
svg { display: block; width: 100%; height: 12px; margin-top: 4px; background: var(--track);
  fill: var(--good); overflow: visible }
svg .bad { fill: var(--bad); fill-opacity: 1 } circle { fill-opacity: .55 }
line { stroke: var(--faint) } .limit { stroke: var(--bad); stroke-dasharray: 2 2 }
.spread { stroke: var(--ink); stroke-width: 2 }
.scale { height: 16px; background: none; fill: var(--faint); font-size: 10px; font-weight: normal }
.sensors { border-bottom: 1px solid var(--line) }
.sensors td > div { display: grid; grid-template-columns: repeat(4, 1fr) 1.2fr; gap: 14px }
figure { display: grid; grid-template-columns: 3em 1fr; gap: 0 4px; margin: 0; align-content: start }
figcaption { grid-column: 1 / 3; text-align: right } .x { grid-column: 2 }
figure svg { height: 48px; margin: 0 }
.x, .y { display: flex; justify-content: space-between; font-size: 10px; line-height: 1.1;
  color: var(--faint) }
.y { flex-direction: column; text-align: right } i { font-style: normal }
polyline, path { fill: none; stroke: var(--good); stroke-width: 1.5; vector-effect: non-scaling-stroke }
path { stroke: var(--bad) }
)";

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
                     page::escaped(results.started), page::kReportStyle, page::summary(results),
                     page::rates_by_device(results, scores), by_node,
                     page::rates_by_size(results, scores));
}

}  // namespace gridmate::jobs::bench
