#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/bench/measure/material.hpp"
#include "host/bench/measure/stopwatch.hpp"
#include "host/bench/measure/text_job.hpp"
#include "host/bench/measure/trials.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs::bench {
namespace {

std::string first_line(std::string_view rows) {
  return rows.empty() ? "nothing" : std::string(rows.substr(0, rows.find('\n')));
}

void check_rows(std::string_view rows, std::uint64_t games) {
  const Material& made = material();
  for (std::uint64_t game = 0; game < games || !rows.empty(); ++game) {
    const std::size_t place = game % made.rows.size();
    if (game < games && rows.starts_with(made.rows[place])) {
      rows.remove_prefix(made.rows[place].size());
      continue;
    }
    throw WrongAnswer(
        fmt::format("the reference disagrees on row {} of {}", game + 1, games),
        {made.texts[place], first_line(game < games ? made.rows[place] : ""), first_line(rows)});
  }
}

}  // namespace

Trial prepare_text(Rig& rig, std::uint64_t games) {
  const std::vector<std::string>& texts = material().texts;
  std::uint64_t bytes = 0;
  for (std::uint64_t game = 0; game < games; ++game) bytes += texts[game % texts.size()].size();
  return [&rig, games, bytes, text = fmt::to_string(fmt::join(texts, ""))] {
    std::string rows;
    const auto job = [&] { rows = run_text_job(*rig.for_jobs, text, bytes).rows; };
    const Stopwatch watch;
    rig.on_host ? job() : cpu::on_this_thread(job);
    const Timing timing{games, watch.seconds()};
    check_rows(rows, games);
    return timing;
  };
}

}  // namespace gridmate::jobs::bench
