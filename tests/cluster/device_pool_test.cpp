#include "host/cluster/device_pool.hpp"

#include <array>

#include "host/label/labeller.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/context.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

/// What a device does with each batch: it may spoil the labels, or throw.
using Habit = std::function<void(std::vector<Labels>&)>;

class FakeGpu final : public Backend {
 public:
  explicit FakeGpu(Habit habit) : habit_(std::move(habit)) {}

  std::string description() const override { return "fake"; }
  std::unique_ptr<PerftEngine> perft_engine() override { return nullptr; }
  std::unique_ptr<SearchEngine> search_engine() override { return nullptr; }
  std::unique_ptr<LabelEngine> label_engine() override { return std::make_unique<Engine>(habit_); }

 private:
  struct Engine final : LabelEngine {
    explicit Engine(Habit own) : habit(std::move(own)) {}

    std::vector<Labels> label(std::span<const Position> positions) override {
      std::vector<Labels> labels = honest->label(positions);
      habit(labels);
      return labels;
    }

    std::vector<Replay> replay(const Games& games, Plies* plies) override {
      return honest->replay(games, plies);
    }

    Habit habit;
    std::unique_ptr<LabelEngine> honest = open_backend({BackendKind::kCpu})->label_engine();
  };

  Habit habit_;
};

void work_well(std::vector<Labels>& /*labels*/) {}
void fault(std::vector<Labels>& /*labels*/) { throw DeviceFault("on fire"); }
void miscount(std::vector<Labels>& labels) { ++labels.at(0).legal_moves; }

struct PoolRig {
  explicit PoolRig(const std::vector<Habit>& habits) {
    for (int number = 0; const Habit& habit : habits) {
      pool.add("gpu" + std::to_string(number++), "fake",
               [habit] { return std::make_unique<FakeGpu>(habit); });
    }
  }

  /// Labels 50 positions, each in a batch of its own.
  jobs::Verification verify_job() {
    const ScratchFolder folder;
    std::string text;
    for (int line = 0; line < 50; ++line) text += "4k3/8/8/8/8/8/8/4K3 w - -\n";
    formats::Inputs inputs({folder.write("in", text)});
    const jobs::Labeller job({.verify = 1, .chunk_bytes = 1});
    const auto writer = formats::open_table_writer({"/dev/null"}, job.schema());
    return job.run(inputs, pool, *writer).verification;
  }

  Listener listener;
  std::vector<std::string>& warnings = listener.warnings;
  DevicePool pool{{}, listener.context()};
};

TEST_CASE("a pool passes over a busy device", "[label][pool]") {
  std::unique_ptr<LabelEngine> engine;
  std::array<int, 2> calls{};
  const auto keep_busy = [&](std::vector<Labels>& /*labels*/) {
    if (++calls[0] > 1) return;
    for (int call = 0; call < 5; ++call) engine->label({});
  };
  PoolRig rig({keep_busy, [&](std::vector<Labels>& /*labels*/) { ++calls[1]; }});
  engine = rig.pool.label_engine();
  engine->label({});
  CHECK(calls == std::array{1, 5});
}

TEST_CASE("the work of a device that faults goes to the others", "[label][pool]") {
  PoolRig rig({work_well, fault, work_well});
  CHECK(rig.pool.description() == "3 x fake");
  const jobs::Verification verification = rig.verify_job();
  CHECK(verification.checked == 50);
  CHECK(verification.mismatches == 0);
  REQUIRE(rig.warnings.size() == 1);
  CHECK_THAT(rig.warnings[0], has_text("gpu1: on fire"));
  CHECK(rig.pool.description() == "2 x fake");
}

TEST_CASE("the fault of a pool's last device ends the job", "[label][pool]") {
  PoolRig rig({fault, fault});
  CHECK_THROWS_AS(rig.verify_job(), DeviceFault);
  CHECK(rig.warnings.size() == 1);
}

TEST_CASE("a mismatch names its device", "[label][pool]") {
  const jobs::Verification verification = PoolRig({work_well, miscount, work_well}).verify_job();
  CHECK(verification.devices == std::set<std::string>{"gpu1"});
  CHECK_THAT(verification.examples.at(0).text(), has_text("[on gpu1]"));
}

}  // namespace
}  // namespace gridmate::test
