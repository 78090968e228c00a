#include "host/system/timings.hpp"

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::system {
namespace {

using test::has_text;

double process_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void burn(double cpu_seconds) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  for (const double end = now() + cpu_seconds; now() < end;) continue;
}

TEST_CASE("the time of a step within another counts once", "[system]") {
  const double start = process_seconds();
  const Timings timings;
  {
    const TimedStep outer("outer", Pace::kInOrder);
    const TimedStep middle("middle", Pace::kInOrder);
    burn(0.002);
    const TimedStep inner("inner", Pace::kInParallel);
    CHECK(TimedStep::current_name() == "inner");
    burn(0.004);
  }
  CHECK(TimedStep::current_name().empty());

  const std::vector<StepTime> steps = timings.steps();
  const auto seconds_of = [&](std::string_view name) {
    const auto step = std::ranges::find(steps, name, &StepTime::name);
    return step == steps.end() ? 0 : step->cpu_seconds;
  };
  CHECK(seconds_of("middle") >= 0.002);
  CHECK(seconds_of("inner") >= 0.004);
  CHECK(seconds_of("outer") + seconds_of("middle") + seconds_of("inner") <=
        process_seconds() - start + 1e-5);
}

TEST_CASE("the step that limits a job depends on its threads", "[system]") {
  const std::vector<StepTime> steps = {{"label", Pace::kInParallel, 14},
                                       {"write", Pace::kInOrder, 2}};
  CHECK_THAT(limit_text(steps, 8, 2), has_text("'label' limits") && has_text("on 2 threads"));
  CHECK_THAT(limit_text(steps, 2, 64), has_text("'write' limits") && has_text("one thread"));
  CHECK_THAT(limit_text(steps, 60, 2), has_text("mostly waited"));
}

TEST_CASE("a job writes the time of its steps", "[system]") {
  const test::ScratchFolder folder;
  const std::string input = folder.write("in.fen", "4k3/8/8/8/8/8/8/4K2R w K - 0 1\n");
  using Words = std::vector<std::string>;
  for (auto [step, words] : std::vector<std::pair<std::string, Words>>{
           {"label", {"label", input}},
           {"label", {"label", input, "-o", folder.path("parts/")}},
           {"count", {"perft", input, "--depth", "2"}},
           {"count", {"perft", input, "--depth", "5"}}}) {
    words.insert(words.end(), {"--backend", "cpu", "--timings", folder.path("t.json")});
    CHECK_THAT(test::run_gridmate(words).err, has_text("limits the job"));
    std::set<std::string> in_order;
    std::set<std::string> in_parallel;
    for (const auto& found : nlohmann::json::parse(test::read_file(folder.path("t.json")))) {
      CHECK(found.at("cpu_seconds").get<double>() >= 0);
      (found.at("in_order").get<bool>() ? in_order : in_parallel)
          .insert(found.at("step").get<std::string>());
    }
    CHECK(in_order.contains("write"));
    CHECK(in_parallel.contains(step));
  }
}

}  // namespace
}  // namespace gridmate::system
