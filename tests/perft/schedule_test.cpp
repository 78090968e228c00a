#include "host/perft/tasks/schedule.hpp"

#include <tbb/task_arena.h>

#include <set>

#include "host/cpu/random_positions.hpp"
#include "host/formats/table.hpp"
#include "host/perft/tasks/task.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/context.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::jobs {
namespace {

using test::has_text;
using test::position_of;

enum class Flaw { kNone, kFaults, kMiscounts };

/// Workers on the CPU, of which some have a flaw.
std::vector<Worker> workers_with(const std::vector<Flaw>& flaws, const PerftRequest& request) {
  std::vector<Device> devices(flaws.size(), choose_devices({.kind = BackendKind::kCpu})[0]);
  for (std::size_t i = 0; i < flaws.size(); ++i) devices[i].name = "gpu" + std::to_string(i);
  std::vector<Worker> workers = perft_workers(devices, request);
  for (std::size_t i = 0; i < flaws.size(); ++i) {
    workers[i].work = [flaw = flaws[i], work = workers[i].work](const Bytes& task,
                                                                const JobContext& context) {
      if (flaw == Flaw::kFaults) throw DeviceFault("on fire");
      auto answer = unpack<PerftAnswer>(work(task, context));
      // The schedule goes by their speed, which must not depend on what else the machine does.
      answer.seconds = 1e-6 * static_cast<double>(unpack<PerftTask>(task).roots.size());
      if (flaw == Flaw::kMiscounts && !unpack<PerftTask>(task).on_cpu) ++answer.figures[0];
      return pack(answer);
    };
  }
  return workers;
}

struct Outcome : TallySaver {
  std::vector<PerftCase> cases;
  std::vector<std::string> warnings;
  std::vector<std::string> mismatches;
  std::set<std::string> suspects;
  std::set<std::string> disowned;
  Verified verified;

  void distrust(const std::string& device) override { suspects.insert(device); }
  void disown(const std::string& device) override { disowned.insert(device); }

  std::string nodes() const { return formats::to_decimal(cases.at(0).nodes()); }
};

std::vector<PerftCase> cases_of(const std::vector<Position>& roots, int depth) {
  std::vector<PerftCase> cases;
  cases.reserve(roots.size());
  for (const Position& root : roots) cases.push_back({.source = "test", .trees = {{root, depth}}});
  return cases;
}

Outcome count(std::vector<PerftCase> cases, const std::vector<Flaw>& flaws,
              const PerftRequest& request, const SplitRules& rules = {.cut = true},
              const std::vector<Tally>& doubted = {}) {
  Outcome outcome;
  outcome.cases = std::move(cases);
  const Split split(outcome.cases, rules);
  SubtreeTable subtree_table(split, request, [](const Tally& /*tally*/) {});
  Cluster alone;
  test::Listener listener;
  WorkerPool worker_pool(alone, workers_with(flaws, request), listener.context());
  PerftSchedule schedule(worker_pool, request, {}, outcome, listener.context());
  for (const Tally& tally : doubted) REQUIRE(subtree_table.reserve(tally));
  schedule.count(split, subtree_table, doubted);
  outcome.warnings = listener.warnings;
  outcome.mismatches = listener.failures;
  outcome.verified = schedule.verified();
  return outcome;
}

Outcome count_start(const std::vector<Flaw>& flaws, double verify = 0) {
  return count(cases_of({kStartPosition}, 4), flaws, {.verify = verify});
}

TEST_CASE("shards of cut trees add up to what the reference counts whole", "[perft][cluster]") {
  const int depth = GENERATE(0, 1, 2, 3);
  const bool merge = GENERATE(true, false);
  const bool itemised = GENERATE(true, false);
  const PerftRequest request{.statistics = true, .merge = merge};
  const std::vector<Position> roots = random_positions(depth, 5);
  std::vector<Statistics<Count>> sums(roots.size());
  for (std::uint32_t shard = 0; shard < 3; ++shard) {
    const Outcome part = count(cases_of(roots, depth), {Flaw::kNone, Flaw::kNone}, request,
                               {true, merge, itemised, {shard, 3}});
    for (std::size_t i = 0; i < roots.size(); ++i)
      sums[i] = saturating_add(sums[i], part.cases[i].trees[0].counts);
  }
  const auto reference = open_backend({.kind = BackendKind::kReference});
  for (std::size_t i = 0; i < roots.size(); ++i) {
    CHECK((sums[i] ==
           (depth == 0 ? Statistics<Count>{1}
                       : reference->perft_engine()->statistics({&roots[i].board, 1}, {depth})[0])));
  }
}

TEST_CASE("the list of subtrees depends on neither the threads nor the memory",
          "[perft][cluster]") {
  const bool merge = GENERATE(true, false);
  const auto list = [&](int threads, std::size_t memory) {
    std::vector<PerftCase> cases = cases_of({kStartPosition}, merge ? 7 : 5);
    std::vector<std::pair<Board, Count>> subtrees;
    tbb::task_arena(threads).execute([&] {
      const Split split(cases, {.cut = true, .merge = merge}, {.memory = memory});
      for (const Subtree& one : split.read({0, split.size()}))
        subtrees.emplace_back(one.root, one.paths);
    });
    return subtrees;
  };
  const auto whole = list(1, 1 << 30);
  CHECK(whole.size() ==
        (merge ? 72'078 : 8902));  // the published positions at ply 4, and paths at 3
  CHECK((whole == list(tbb::task_arena::automatic, 1 << 30)));
  CHECK((whole == list(tbb::task_arena::automatic, 64 << 10)));
}

TEST_CASE("shards of a sliced tree add up, and the reference agrees with each task",
          "[perft][cluster]") {
  const Position ending = position_of("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -");
  Count nodes = 0;
  for (std::uint32_t shard = 0; shard < 2; ++shard) {
    const Outcome part = count(cases_of({ending}, 6), {Flaw::kNone, Flaw::kNone}, {.verify = 1},
                               {.shard = {shard, 2}, .sliced = true});
    CHECK(part.mismatches.empty());
    CHECK((part.verified.nodes > 0 && part.verified.nodes == part.cases[0].nodes()));
    nodes += part.cases[0].nodes();
  }
  CHECK((nodes == 11'030'083));
}

TEST_CASE("a deep tree has slices for thousands of devices", "[perft][cluster]") {
  std::vector<PerftCase> cases = cases_of({kStartPosition}, 13);
  CHECK(Split(cases, {.sliced = true}).size() > 16 * 4096);
}

TEST_CASE("a large tree is cut, however large the others look", "[perft][cluster]") {
  std::vector<PerftCase> cases = cases_of({position_of("4k3/8/8/8/8/8/8/4K3 w - -")}, 30);
  cases.push_back(cases_of({kStartPosition}, 8)[0]);
  const Split split(cases, {.cut = true, .itemised = true});
  CHECK(split.trees().at(1).subtrees.size() == 5362);
  CHECK((split.trees().at(1).paths == 8902));
}

TEST_CASE("the work of a faulting device goes to the others, until none is left", "[cluster]") {
  const Outcome outcome = count_start({Flaw::kFaults, Flaw::kNone, Flaw::kFaults});
  CHECK(outcome.nodes() == "197281");
  REQUIRE(outcome.warnings.size() == 2);
  CHECK_THAT(outcome.warnings[0], has_text("on fire; its work goes to the other devices"));
  CHECK_THROWS_AS(count_start({Flaw::kFaults, Flaw::kFaults}), DeviceFault);
}

TEST_CASE("a second count finds the device that miscounts, and a third outvotes it", "[cluster]") {
  const Outcome sound = count_start({Flaw::kNone, Flaw::kNone}, 1);
  CHECK(sound.mismatches.empty());
  CHECK(sound.verified.recounted == 5362);
  CHECK((sound.verified.nodes == 197'281));

  for (const auto& flaws : {std::vector{Flaw::kMiscounts, Flaw::kNone, Flaw::kNone},
                            std::vector{Flaw::kMiscounts, Flaw::kNone}}) {
    const Outcome outcome = count_start(flaws, 1);
    CHECK(outcome.nodes() == "197281");
    CHECK(outcome.suspects == std::set<std::string>{"gpu0"});
    REQUIRE_FALSE(outcome.mismatches.empty());
    for (const std::string& text : outcome.mismatches) CHECK_THAT(text, has_text(" on gpu0"));
  }
}

TEST_CASE("the CPU checks a device that works alone", "[cluster]") {
  const Outcome outcome = count_start({Flaw::kMiscounts}, 0.01);
  REQUIRE(outcome.mismatches.size() == 1);
  CHECK_THAT(outcome.mismatches[0], has_text("nodes is 197282 on gpu0, 197281 on "));
}

TEST_CASE("a third count tells a wrong saved tally from a wrong device", "[cluster]") {
  const auto recheck = [](Count saved, const std::vector<Flaw>& flaws) {
    return count(cases_of({kStartPosition}, 3), flaws, {}, {},
                 {{{0, 1}, "old", {saved}, Place{"journal", 2}}});
  };
  const Outcome forged = recheck(8903, {Flaw::kFaults, Flaw::kNone});
  CHECK(forged.nodes() == "8902");
  CHECK(forged.disowned == std::set<std::string>{"old"});
  CHECK(forged.suspects.empty());
  CHECK_THAT(forged.mismatches.at(0), has_text("journal:2: ") && has_text("8903 as saved by old"));

  const Outcome miscounted = recheck(8902, {Flaw::kMiscounts});
  CHECK(miscounted.nodes() == "8902");
  CHECK(miscounted.disowned.empty());
  CHECK(miscounted.suspects == std::set<std::string>{"gpu0"});
}

TEST_CASE("tasks grow to the time that is wanted, and past it if their work is shared",
          "[cluster]") {
  const auto limit_after_some = [](const auto& seconds_for) {
    Pace pace(1, true);
    for (int task = 0; task < 12; ++task) pace.learn(pace.limit(), seconds_for(pace.limit()), 2);
    return pace.limit();
  };
  CHECK(limit_after_some([](double work) { return work / 1024; }) == 2048);
  CHECK(limit_after_some([](double work) { return 10 + work / 1024; }) > 4096);
}

}  // namespace
}  // namespace gridmate::jobs
