// Devices that misbehave, made of the CPU backend with a flaw in front of it.

#include <atomic>
#include <future>
#include <numeric>
#include <thread>

#include "host/bench/measure/measure.hpp"
#include "host/bench/measure/trials.hpp"
#include "host/bench/verdict.hpp"
#include "tests/support/backends.hpp"

namespace gridmate::test {
namespace {

using jobs::bench::BenchDevice;
using jobs::bench::DeviceResult;
using jobs::bench::Mistake;
using jobs::bench::OpenDevice;
using jobs::bench::RunPlan;
using jobs::bench::Status;
using jobs::bench::units;

constexpr RunPlan kQuick{.seconds = 0.001};
constexpr std::size_t kMemory = std::size_t{5} << 20;

/// Hears the unit of each call that it is in front of, and says whether to spoil the answer.
using Flaw = std::function<bool(std::string_view unit)>;

struct FlawedPerft final : PerftEngine {
  std::unique_ptr<PerftEngine> real;
  Flaw flaw;

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    std::vector<Count> counts = real->count(roots, options);
    const char* single = options.merge ? "perft_hashed" : "perft";
    if (flaw(roots.size() > 1 ? "perft_batch" : single)) ++counts.back();
    return counts;
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return real->statistics(roots, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    return real->count_unique(root, options);
  }
};

struct FlawedLabels final : LabelEngine {
  std::unique_ptr<LabelEngine> real;
  Flaw flaw;

  std::vector<Labels> label(std::span<const Position> positions) override {
    std::vector<Labels> labels = real->label(positions);
    if (flaw("label")) ++labels.back().legal_moves;
    return labels;
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    std::vector<Replay> replays = real->replay(games, plies);
    if (flaw("replay")) replays.pop_back();
    return replays;
  }
};

struct FlawedBlock final : MemoryBlock {
  std::unique_ptr<MemoryBlock> real;
  Flaw flaw;
  bool is_large = false;  ///< too large for the copies, in so little memory
  bool was_uploaded = false;

  void write(Pattern pattern) override {
    if (!is_large || !flaw("memory")) real->write(pattern);
  }
  void upload() override {
    was_uploaded = true;
    if (!flaw("copy")) real->upload();
  }
  std::size_t count_matches(Pattern pattern) override { return real->count_matches(pattern); }
  std::span<std::uint64_t> mirror() override { return real->mirror(); }
  void download() override {
    if (was_uploaded || !flaw("copy_back")) real->download();
  }
  void copy_to(MemoryBlock& other) override {
    if (!flaw("copy_peer")) real->copy_to(*dynamic_cast<FlawedBlock&>(other).real);
  }
};

template <class Flawed, class Real>
std::unique_ptr<Flawed> wrap(std::unique_ptr<Real> real, const Flaw& flaw) {
  auto flawed = std::make_unique<Flawed>();
  flawed->real = std::move(real);
  flawed->flaw = flaw;
  return flawed;
}

struct FlawedMemory final : MemoryProbe {
  std::unique_ptr<MemoryProbe> real;
  Flaw flaw;

  std::size_t free_bytes() override { return real->free_bytes(); }
  std::unique_ptr<MemoryBlock> allocate(std::size_t words) override {
    auto block = wrap<FlawedBlock>(real->allocate(words), flaw);
    block->is_large = words * sizeof(std::uint64_t) > kMemory / 8;
    return block;
  }
};

/// Spoils the labels of the last game of a batch, which only the text job asks it for.
struct FlawedJobs final : Backend, LabelEngine {
  std::shared_ptr<Backend> real;
  Flaw flaw;

  std::string description() const override { return real->description(); }
  std::unique_ptr<PerftEngine> perft_engine() override { return real->perft_engine(); }
  std::unique_ptr<SearchEngine> search_engine() override { return real->search_engine(); }
  std::unique_ptr<LabelEngine> label_engine() override {
    return std::make_unique<FlawedJobs>(*this);
  }

  std::vector<Labels> label(std::span<const Position> positions) override {
    return real->label_engine()->label(positions);
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    std::vector<Replay> replays = real->label_engine()->replay(games, plies);
    if (!replays.empty() && flaw("text")) ++replays.back().labels.legal_moves;
    return replays;
  }
};

BenchDevice first_bench_device(const BackendOptions& options) {
  return jobs::bench::find_bench_devices({.kind = options.kind, .memory = kMemory}, kQuick.patience)
      .at(0);
}

BenchDevice mock(const std::string& name, const Flaw& flaw) {
  BenchDevice bench_device = first_bench_device({BackendKind::kCpu});
  bench_device.result.identity.name = name;
  bench_device.open = [open = bench_device.open, flaw] {
    OpenDevice opened = open();
    return OpenDevice{wrap<FlawedPerft>(std::move(opened.perft), flaw),
                      wrap<FlawedLabels>(std::move(opened.labels), flaw),
                      wrap<FlawedMemory>(std::move(opened.memory), flaw), true,
                      wrap<FlawedJobs>(std::move(opened.for_jobs), flaw)};
  };
  return bench_device;
}

/// Passes for a GPU. Its path leads to memory of its own.
BenchDevice mock_gpu(const std::string& name, const Flaw& flaw) {
  BenchDevice bench_device = mock(name, flaw);
  bench_device.result.identity.uuid = "GPU-" + name;
  bench_device.open_path = [open = bench_device.open](const std::string& /*uuid*/) {
    return OpenDevice{.memory = open().memory, .peer = open().memory};
  };
  return bench_device;
}

bool no_flaw(std::string_view /*unit*/) { return false; }

BenchDevice sound() { return mock("sound", no_flaw); }

std::vector<DeviceResult> measure_together(const std::vector<BenchDevice>& bench_devices,
                                           const RunPlan& plan) {
  Cluster alone;
  std::vector<DeviceResult> all_devices = jobs::bench::list_all_devices(alone, bench_devices);
  jobs::bench::measure_all(alone, bench_devices, plan, all_devices);
  return all_devices;
}

void check_complete(const DeviceResult& device) {
  CAPTURE(device.problems);
  CHECK(device.status == Status::kOk);
  for (const auto& unit : units()) {
    if (unit.name == "copy_peer" || (unit.name == "clock" && device.identity.is_gpu())) continue;
    const auto* first = device.find(unit.name, unit.sizes.front());
    REQUIRE(first != nullptr);
    CHECK(first->samples >= 3);
    CHECK(first->median > 0);
  }
}

void check_failed(const DeviceResult& device, Status status, const std::string& text) {
  CHECK(device.status == status);
  REQUIRE(device.findings().size() == 1);
  CHECK_THAT(device.findings().front(), has_text(text));
}

BACKEND_TEST_CASE("a sound device passes every unit of a burn-in", "[bench]") {
  const DeviceResult device =
      measure(first_bench_device(options), {.seconds = 0.001, .burn_in = true});
  check_complete(device);
  CHECK(device.memory.checked_bytes > 0);
  CHECK(device.identity.is_gpu() == (options.kind == BackendKind::kCuda));
}

BACKEND_TEST_CASE("a memory check with time enough fills all that is free", "[bench]") {
  const OpenDevice opened = first_bench_device(options).open();
  CHECK(jobs::bench::check_memory(*opened.memory, 1e6, [] {}).checked_bytes == kMemory);
}

BACKEND_TEST_CASE("a block matches only the pattern that it holds", "[bench]") {
  const OpenDevice opened = first_bench_device(options).open();
  const std::size_t words = 20'011;
  const auto block = opened.memory->allocate(words);
  block->write({.first = 7});
  CHECK(block->count_matches({.first = 7}) == words);
  CHECK(block->count_matches({.first = 8}) == 0);
  block->download();
  block->mirror().back() ^= 1;
  block->upload();
  CHECK(block->count_matches({.first = 7}) == words - 1);
}

TEST_CASE("the work of version 1 does not change", "[bench]") {
  const jobs::bench::Questions& questions = jobs::bench::questions();
  std::uint64_t digest = questions.games.tokens.size();
  for (const Count count : questions.counts)
    digest = digest * 31 + static_cast<std::uint64_t>(count);
  for (const Labels& labels : questions.labels) digest = digest * 31 + labels.legal_moves;
  for (const Replay& game : questions.replays) digest = digest * 31 + game.labels.legal_moves;
  std::uint64_t added = 0;
  for (const std::string& text : questions.texts) {
    for (const char c : text) added = added * 31 + c;
  }
  for (const auto& unit : units()) {
    std::uint64_t& sum = unit.is_in_every_run ? digest : added;
    for (const std::uint64_t size : unit.sizes) sum = sum * 31 + size;
  }
  CHECK(jobs::bench::kWorkVersion == 1);
  CHECK(digest == 0xa7fdb37f24dbc629);
  CHECK(added == 0xa28e03c005f282d5);
}

TEST_CASE("a GPU scans and spells all of the text itself", "[bench][gpu]") {
  if (!gpu_available()) return;
  const jobs::bench::Questions& questions = jobs::bench::questions();
  const auto backend = open_backend({BackendKind::kCuda});
  const std::string text =
      std::accumulate(questions.texts.begin(), questions.texts.end(), std::string());
  const auto answer = jobs::bench::run_text_job(*backend, text, text.size());
  CHECK(answer.streamed_games == questions.texts.size());
  CHECK(answer.rows ==
        std::accumulate(questions.rows.begin(), questions.rows.end(), std::string()));
}

BACKEND_TEST_CASE("a block is copied to another", "[bench]") {
  const OpenDevice opened = first_bench_device(options).open();
  const auto from = opened.memory->allocate(1001);
  const auto to = opened.memory->allocate(1001);
  from->write({.first = 7});
  from->copy_to(*to);
  CHECK(to->count_matches({.first = 7}) == 1001);
}

TEST_CASE("the sound GPUs of a host copy to each other in a ring", "[bench]") {
  BenchDevice broken = mock_gpu("broken", no_flaw);
  broken.open = []() -> OpenDevice { throw DeviceFault("it is busy"); };
  BenchDevice blind = mock_gpu("blind", no_flaw);
  blind.open_path = [](const std::string& /*uuid*/) -> OpenDevice {
    throw jobs::bench::OutOfReach("hidden");
  };
  const BenchDevice bad =
      mock_gpu("bad", [](std::string_view unit) { return unit == "copy_peer"; });
  const auto devices = measure_together({mock_gpu("good", no_flaw), broken, bad, blind}, kQuick);
  check_complete(devices[0]);
  CHECK(devices[0].peer_name == "bad");
  CHECK(devices[0].largest_size("copy_peer") > 0);
  CHECK(devices[1].peer_name.empty());
  check_failed(devices[2], Status::kWrong, "in copy_peer (16 KiB) to blind: word 0 went as");
  check_complete(devices[3]);
  CHECK(devices[3].warnings == std::vector<std::string>{"could not copy to good: hidden"});

  BenchDevice again = bad;
  again.result.peer_uuid = devices[2].peer_uuid;
  CHECK(repeat(again, devices[2].mistake.value_or(Mistake{}), kQuick, [] {}).status ==
        Status::kWrong);
}

TEST_CASE("one wrong answer in any unit fails its device and no other", "[bench]") {
  const std::string spoilt = GENERATE(as<std::string>(), "copy", "copy_back", "text", "perft",
                                      "perft_hashed", "perft_batch", "label", "replay", "memory");
  std::atomic<int> calls = 0;
  const Flaw second_call = [&](std::string_view unit) { return unit == spoilt && ++calls == 2; };
  const auto devices =
      measure_together({mock("bad", second_call), sound()}, {.seconds = 0.001, .burn_in = true});
  check_failed(devices[0], Status::kWrong,
               "bad gave a wrong answer in " +
                   (spoilt == "memory" ? "the check of its memory" : spoilt + " ("));
  check_complete(devices[1]);

  const Mistake mistake = devices[0].mistake.value_or(Mistake{});
  CHECK(mistake.unit == spoilt);
  CHECK(!mistake.evidence.input.empty());
  CHECK(mistake.evidence.expected != mistake.evidence.found);
  CHECK(repeat(sound(), mistake, kQuick, [] {}).status == Status::kOk);
  calls = 0;
  const DeviceResult again = repeat(mock("bad", second_call), mistake, kQuick, [] {});
  CHECK(again.status == Status::kWrong);
  if (spoilt == "memory") return;  // a replay fills more of it, so the second call is another
  CHECK(again.problems == devices[0].problems);
  CHECK(again.mistake.value_or(Mistake{}).evidence.input == mistake.evidence.input);
}

TEST_CASE("a device that faults keeps what it had measured", "[bench]") {
  int calls = 0;
  const Flaw fault = [&](std::string_view unit) {
    if (unit == "replay" && ++calls == 4) throw DeviceFault("an ECC error");
    return false;
  };
  BenchDevice closed = sound();
  closed.open = []() -> OpenDevice { throw DeviceFault("it is busy"); };
  const auto devices = measure_together({mock("bad", fault), closed, sound()}, kQuick);
  check_failed(devices[0], Status::kFault, "bad faulted in replay (8 games): an ECC error");
  CHECK(devices[0].largest_size("label") > 0);
  check_failed(devices[1], Status::kFault, "faulted in its start: it is busy");
  check_complete(devices[2]);
}

TEST_CASE("a device that hangs is left behind", "[bench]") {
  std::promise<void> release;
  const Flaw hang = [released = release.get_future().share()](std::string_view unit) {
    if (unit == "label") released.wait();
    return false;
  };
  const auto devices =
      measure_together({sound(), mock("stuck", hang)}, {.seconds = 0.001, .patience = 1});
  release.set_value();
  check_complete(devices[0]);
  check_failed(devices[1], Status::kHung, "stuck hung in label (128 positions): no answer for 1 s");
}

TEST_CASE("a device is given no size that could be taken for a hang", "[bench]") {
  int calls = 0;
  const Flaw dawdle_then_end = [&](std::string_view unit) {
    if (unit != "perft") return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));  // the next depth would take 0.27 s
    return ++calls == 2;
  };
  check_failed(measure(mock("slow", dawdle_then_end), {.seconds = 3600, .patience = 2}),
               Status::kWrong, "in perft (depth 3)");
}

TEST_CASE("the slower of two devices is compared at the only size that it reaches", "[bench]") {
  const Flaw dawdle = [](std::string_view unit) {
    if (unit == "replay") std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return false;
  };
  jobs::bench::Results results{
      .tolerance = 0.5,
      .devices = measure_together({mock("slow", dawdle), sound()}, {.seconds = 0.3})};
  judge_speed(results, {});
  CHECK(results.devices[0].largest_size("replay") == 8);
  check_failed(results.devices[0], Status::kSlow, "replay (8 games) by");
}

}  // namespace
}  // namespace gridmate::test
