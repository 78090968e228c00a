#include <filesystem>
#include <future>
#include <map>

#include "host/cluster/worker_pool.hpp"
#include "host/label/job.hpp"
#include "host/perft/job.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/context.hpp"
#include "tests/support/games.hpp"
#include "tests/support/network.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

/// Rank 2 of 3 is cut off as it gets its `tasks`th task. If it `wakes`, it does so as soon as it is
/// missed. Gives all that the lead has said.
std::string with_silent_rank(int tasks, bool wakes,
                             const std::function<void(Cluster&, const JobContext&)>& job) {
  Network network(3);
  network.cut(2, tasks);
  std::vector<std::future<bool>> others;
  for (const int rank : {1, 2}) {
    others.push_back(std::async(std::launch::async, [&, rank] {
      Cluster cluster;
      network.join(cluster, rank, {});
      job(cluster, {});
      return cluster.leave("");
    }));
  }
  std::string said;
  const JobContext context{.on_diagnostic = [&](Severity /*severity*/, const Diagnostic& told) {
    said += told.text() + "\n";
    if (wakes && told.text().find("silent") != std::string::npos) network.mend();
  }};
  Cluster lead;
  network.join(lead, 0, context);
  CHECK_NOTHROW(job(lead, context));
  const bool all_left = lead.leave("");
  network.mend();
  for (std::future<bool>& other : others) CHECK(other.get());
  if (!wakes) CHECK_FALSE(all_left);
  return said;
}

/// Numbers its tasks, and goes on until rank 2 has answered one.
class UntilRankTwoAnswers final : public Schedule {
 public:
  std::map<Bytes, int> answers;
  Bytes lost;

 private:
  bool finished() const override { return done_; }
  std::optional<Bytes> next_task(std::size_t member) override {
    if (member != 2) return std::nullopt;
    return given_ = std::to_string(++tasks_);
  }
  void on_answer(std::size_t /*member*/, const Bytes& answer) override {
    ++answers[answer];
    done_ = true;
  }
  void on_loss(std::size_t /*member*/) override { lost = given_; }

  int tasks_ = 0;
  Bytes given_;
  bool done_ = false;
};

TEST_CASE("a rank that wakes takes new work, and its old answer is void", "[cluster]") {
  UntilRankTwoAnswers schedule;
  const std::string said = with_silent_rank(1, true, [&](Cluster& cluster, const auto& context) {
    const auto echo = [](const Bytes& task, const JobContext& /*context*/) { return task; };
    WorkerPool worker_pool(cluster, {{"rank" + std::to_string(cluster.rank()), "echo", echo}},
                           context);
    cluster.leads() ? worker_pool.run(schedule) : worker_pool.serve();
  });
  CHECK_FALSE(schedule.lost.empty());
  CHECK(schedule.answers.size() == 1);
  CHECK_FALSE(schedule.answers.contains(schedule.lost));
  CHECK_THAT(said, has_text("rank2: silent for 0.2 s; its work goes to the other devices"));
  CHECK_THAT(said, has_text("rank2 answers again"));
}

TEST_CASE("perft is exact when a rank falls silent", "[cluster]") {
  const bool wakes = GENERATE(false, true);
  const ScratchFolder folder;
  const std::string said = with_silent_rank(1, wakes, [&](Cluster& cluster, const auto& context) {
    jobs::PerftRequest request{.depth = 5, .output = {.path = folder.path("count.csv")}};
    request.backend = {.kind = BackendKind::kCpu};
    request.backend.placement.rank = cluster.rank();
    jobs::PerftJob(request).run(cluster, context, nullptr);
  });
  CHECK_THAT(read_file(folder.path("count.csv")), has_text(",4865609,"));
  CHECK_THAT(said, has_text("/rank2/cpu: silent"));
}

TEST_CASE("label writes the same parts when a rank falls silent", "[cluster]") {
  const auto [tasks, wakes, unique] = GENERATE(table<int, bool, bool>(
      {{1, false, false}, {2, false, false}, {2, true, false}, {1, true, true}, {2, false, true}}));
  const ScratchFolder folder;
  const std::string games = to_pgn(random_games(3, 40, 20));
  const std::string input = folder.write("games.pgn", games + games);
  const auto label_into = [&, unique = unique](const std::string& name) {
    return [=, &folder](Cluster& cluster, const JobContext& context) {
      jobs::LabelRequest request{.inputs = {input}};
      request.unique_games = unique;
      request.part_size = 1024;
      request.output.path = folder.path(name);
      request.backend.kind = BackendKind::kCpu;
      jobs::LabelJob(request).run(cluster, context, nullptr);
    };
  };
  const auto parts_in = [&](const std::string& name) {
    std::map<std::string, std::string> parts;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path(name))) {
      const std::string file = entry.path().filename();
      parts[file] = file.starts_with("part-") ? read_file(entry.path()) : "";
    }
    return parts;
  };
  Cluster alone;
  label_into("alone/")(alone, {});
  CHECK_THAT(with_silent_rank(tasks, wakes, label_into("shared/")), has_text("/rank2: silent"));
  CHECK(parts_in("alone/").size() > 40);
  CHECK(parts_in("shared/") == parts_in("alone/"));
}

TEST_CASE("a rank that is silent before the job has begun is named", "[cluster]") {
  Network network(2);
  Cluster lead;
  network.join(lead, 0, {});
  const std::string named = "node/rank1: silent for 0.2 s, before the job began";
  CHECK_THROWS_WITH(lead.gather(""), named);
  CHECK_THROWS_WITH(WorkerPool(lead, {}, {}), named);
}

TEST_CASE("the last rank names a silent lead", "[cluster]") {
  Network network(2);
  std::promise<std::string> warning;
  Cluster last;
  network.join(last, 1, {.on_diagnostic = [&](Severity /*severity*/, const Diagnostic& told) {
                 warning.set_value(told.text());
               }});
  CHECK_THAT(warning.get_future().get(), has_text("node/rank0: silent"));
}

}  // namespace
}  // namespace gridmate::test
