// What becomes of measurements: the verdict, the JSON file and the page.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/bench/verdict.hpp"
#include "tests/bench/devices.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using jobs::bench::DeviceResult;
using jobs::bench::Results;
using jobs::bench::Status;
using Devices = std::vector<DeviceResult>;
using Names = std::vector<std::string>;

DeviceResult wrong(DeviceResult device) {
  device.fail(Status::kWrong, "gave a wrong answer");
  return device;
}

Names slow_ones(Devices devices, const Devices& old = {}) {
  Results results{.tolerance = 0.1, .devices = std::move(devices)};
  judge_speed(results, old);
  Names names;
  for (const DeviceResult& device : results.devices) {
    if (device.status == Status::kSlow) names.push_back(device.identity.name);
  }
  return names;
}

TEST_CASE("samples come to a median and the range of their middle half", "[bench]") {
  const auto odd = jobs::bench::summarise("perft", 3, {110, 1, 100, 9000, 90});
  CHECK(odd.median == 100);
  CHECK(odd.spread == 0.2);
  CHECK(jobs::bench::summarise("perft", 3, {4, 2}).median == 3);
  CHECK(jobs::bench::summarise("perft", 3, {4}).spread == 0);
}

TEST_CASE("a device is held to others of its kind", "[bench]") {
  const Names second{"node/gpu1"};
  CHECK(slow_ones({made_up_gpu(0, 100)}).empty());
  CHECK(slow_ones({made_up_gpu(0, 100), made_up_gpu(1, 91)}).empty());
  CHECK(slow_ones({made_up_gpu(0, 100), made_up_gpu(1, 89)}) == second);
  CHECK(slow_ones({made_up_gpu(0, 100), made_up_gpu(1, 10, 3, "small")}).empty());
  CHECK(slow_ones({wrong(made_up_gpu(0, 100)), made_up_gpu(1, 10)}).empty());
  CHECK(slow_ones({made_up_gpu(0, 100), made_up_gpu(1, 50), made_up_gpu(2, 50), made_up_gpu(3, 50)})
            .size() == 3);

  Devices many{made_up_gpu(0, 120)};
  for (int index = 1; index < 8; ++index) many.push_back(made_up_gpu(index, 100));
  CHECK(slow_ones(many).empty());
}

DeviceResult noisy(DeviceResult device, double spread, std::uint64_t samples = 9) {
  for (auto& measurement : device.measurements) {
    measurement.spread = spread;
    measurement.samples = samples;
  }
  return device;
}

/// One whose real work has a spread of 12%, and whose `clock` is steady.
DeviceResult shared_cpu(double speed, double clock) {
  DeviceResult device = noisy(made_up_gpu(0, speed), 0.12);
  device.identity = {"node/cpu", "node", "cpu"};
  device.measurements.push_back(
      {"clock", jobs::bench::find_unit("clock")->sizes[0], clock, 0.03, 9});
  return device;
}

std::string verdict_on(const DeviceResult& now, const DeviceResult& old) {
  Results results{.tolerance = 0.15, .devices = {now}};
  judge_speed(results, {&old, 1});
  const DeviceResult& device = results.devices[0];
  if (!device.too_noisy) return std::string(name_of(device.status));
  CHECK(device.status == Status::kOk);
  CHECK_THAT(results.warnings().at(0),
             has_text("may be slower than in the old run, but it is too noisy to tell"));
  return "too noisy";
}

TEST_CASE("a shortfall that noise explains is only a warning", "[bench]") {
  const DeviceResult old = made_up_gpu(0, 100);
  CHECK(verdict_on(noisy(made_up_gpu(0, 80), 0.6), old) == "too noisy");
  CHECK(verdict_on(noisy(made_up_gpu(0, 80), 0.6, 10'000), old) == "too noisy");
  CHECK(verdict_on(noisy(made_up_gpu(0, 50), 0.6), old) == "slow");
  CHECK(verdict_on(noisy(made_up_gpu(0, 30), 100), old) == "slow");
}

TEST_CASE("noise that could hide a loss in every unit is told of", "[bench]") {
  CHECK(verdict_on(made_up_gpu(0, 100), made_up_gpu(0, 100)) == "ok");
  CHECK(verdict_on(noisy(made_up_gpu(0, 100), 0.2), made_up_gpu(0, 100)) == "too noisy");
}

TEST_CASE("a CPU's clock tells a slowdown from its neighbours", "[bench]") {
  const DeviceResult old = shared_cpu(100, 100);
  CHECK(verdict_on(shared_cpu(95, 100), old) == "ok");
  CHECK(verdict_on(shared_cpu(70, 97), old) == "too noisy");
  CHECK(verdict_on(shared_cpu(75, 75), old) == "slow");
  CHECK(verdict_on(shared_cpu(50, 100), old) == "slow");

  DeviceResult steady_by_chance = shared_cpu(70, 97);
  DeviceResult old_too = old;
  steady_by_chance.measurements[2].spread = old_too.measurements[2].spread = 0;
  CHECK(verdict_on(steady_by_chance, old_too) == "too noisy");
}

TEST_CASE("a path between GPUs is held only to itself", "[bench]") {
  const auto sending = [](int index, const char* peer, double rate) {
    DeviceResult device = made_up_gpu(index, 100);
    device.peer_uuid = peer;
    device.measurements.push_back({"copy_peer", 16, rate, 0.01, 9});
    return device;
  };
  CHECK(slow_ones({sending(0, "GPU-1", 100), sending(1, "GPU-0", 10)}).empty());
  CHECK(verdict_on(sending(0, "GPU-1", 10), sending(0, "GPU-1", 100)) == "slow");
  CHECK(verdict_on(sending(0, "GPU-2", 10), sending(0, "GPU-1", 100)) == "ok");
}

TEST_CASE("reaching another size neither hides nor makes a slow device", "[bench]") {
  const Names second{"node/gpu1"};
  CHECK(slow_ones({made_up_gpu(0, 100, 4), made_up_gpu(1, 100, 1)}).empty());
  CHECK(slow_ones({made_up_gpu(0, 100, 4), made_up_gpu(1, 50, 1)}) == second);
  CHECK(slow_ones({made_up_gpu(0, 100, 1), made_up_gpu(1, 50, 4)}) == second);
  CHECK(slow_ones({made_up_gpu(1, 100, 1)}, {made_up_gpu(1, 100, 4)}).empty());
  CHECK(slow_ones({made_up_gpu(1, 50, 1)}, {made_up_gpu(1, 100, 4)}) == second);
  CHECK(slow_ones({made_up_gpu(1, 50, 4)}, {made_up_gpu(1, 100, 1)}) == second);
}

TEST_CASE("a device is held to its old self, or else to its old kind", "[bench]") {
  const Devices old{made_up_gpu(0, 100), made_up_gpu(1, 50), wrong(made_up_gpu(2, 1))};
  CHECK(slow_ones({made_up_gpu(1, 50)}, old).empty());
  CHECK(slow_ones({made_up_gpu(0, 50)}, old).size() == 1);
  CHECK(slow_ones({made_up_gpu(0, 50, 3, "with fewer SMs")}, old).size() == 1);
  CHECK(slow_ones({made_up_gpu(2, 50)}, old).size() == 1);
  CHECK(slow_ones({made_up_gpu(7, 50)}, old).size() == 1);

  DeviceResult renumbered = made_up_gpu(1, 50);
  renumbered.identity.name = "node/gpu0";
  CHECK(slow_ones({renumbered}, old).empty());
}

TEST_CASE("a missing GPU is named, and no CPU stands in for it", "[bench]") {
  Results results{.devices = {made_up_gpu(0, 1), {{"other/cpu", "other", "cpu"}}}};
  const Devices old{made_up_gpu(0, 1), made_up_gpu(1, 1)};
  judge_presence(results, 1, old);
  CHECK(results.findings().empty());
  judge_presence(results, 2, old);
  CHECK(results.findings() ==
        Names{"1 of 2 expected devices is missing: found 0 on other; 1 on node",
              "node/gpu1 of the old run is missing: GPU-1 at 0000:01:00.0"});
}

TEST_CASE("a GPU that has gone gets a warning where no number is expected", "[bench]") {
  DeviceResult elsewhere = made_up_gpu(2, 1);
  elsewhere.identity.host = "far";
  Results results{.devices = {made_up_gpu(0, 1), {{"other/cpu", "other", "cpu"}}}};
  judge_presence(results, 0, Devices{made_up_gpu(0, 1), made_up_gpu(1, 1), elsewhere});
  CHECK(results.findings().empty());
  CHECK(results.warnings() ==
        Names{"node/gpu1 of the old run is missing: GPU-1 at 0000:01:00.0",
              "other/cpu was measured in place of a GPU, which other ranks have"});
}

/// Files like this one are kept for years. Never change it: add a version.
constexpr std::string_view kVersion1 = R"({
  "format": "gridmate-bench",
  "version": 1,
  "work_version": 1,
  "gridmate_version": "0.1.0",
  "started": "2026-01-31T12:00:00Z",
  "seconds": 30.5,
  "burn_in": false,
  "tolerance": 0.15,
  "passed": false,
  "problems": [],
  "warnings": [],
  "devices": [
    {
      "name": "node/gpu0",
      "host": "node",
      "kind": "big",
      "uuid": "GPU-0",
      "pci_address": "0000:00:00.0",
      "driver_version": "13.0",
      "runtime_version": "12.4",
      "status": "ok",
      "problems": [],
      "warnings": [],
      "memory_checked": 0,
      "measurements": [
        {"unit": "copy", "size": 16, "median": 2.5e+09, "spread": 0.0250, "samples": 9},
        {"unit": "perft", "size": 3, "median": 2.5e+09, "spread": 0.0250, "samples": 9},
        {"unit": "perft_hashed", "size": 3, "median": 2.5e+09, "spread": 0.0250, "samples": 9},
        {"unit": "perft_batch", "size": 4, "median": 2.5e+09, "spread": 0.0250, "samples": 9},
        {"unit": "label", "size": 128, "median": 2.5e+09, "spread": 0.0250, "samples": 9},
        {"unit": "replay", "size": 8, "median": 2.5e+09, "spread": 0.0250, "samples": 9}
      ]
    },
    {
      "name": "\"odd\"\u000a/cpu",
      "host": "café",
      "kind": "cpu",
      "uuid": null,
      "pci_address": null,
      "driver_version": null,
      "runtime_version": null,
      "status": "wrong",
      "problems": [
        "gave a wrong answer"
      ],
      "warnings": [],
      "memory_checked": 0,
      "measurements": []
    }
  ]
}
)";

Devices read(std::string_view json) {
  return jobs::bench::read_run(ScratchFolder().write("old.json", json)).devices;
}

Devices read_edited(std::string_view from, std::string_view to) {
  std::string json(kVersion1);
  return read(json.replace(json.find(from), from.size(), to));
}

TEST_CASE("version 1 of the file is written and read", "[bench]") {
  const Devices devices{made_up_gpu(0, 2.5e9, 1), wrong({{"\"odd\"\n/cpu", "caf\xe9", "cpu"}})};
  const std::string written =
      to_json(Results{"0.1.0", "2026-01-31T12:00:00Z", 30.5123, false, 0.15, devices});
  // Later releases may add fields, and change none.
  const auto only_adds = [](const std::string& json) {
    const auto changes =
        nlohmann::json::diff(nlohmann::json::parse(kVersion1), nlohmann::json::parse(json));
    return std::ranges::all_of(changes, [](const auto& change) { return change["op"] == "add"; });
  };
  CHECK(only_adds(written));
  CHECK(only_adds(to_json(jobs::bench::read_run(ScratchFolder().write("old.json", kVersion1)))));
  CHECK(read(written).size() == 2);

  const Devices old = read(kVersion1);
  REQUIRE(old.size() == 2);
  CHECK(old[1].status == Status::kWrong);
  CHECK(old[1].identity.name == devices[1].identity.name);
  CHECK(slow_ones({made_up_gpu(0, 2.3e9)}, old).empty());
  CHECK(slow_ones({made_up_gpu(0, 2.2e9)}, old).size() == 1);
  CHECK(read_edited("{", "\xef\xbb\xbf{\"note\": 1,").size() == 2);
}

TEST_CASE("a file that does not compare is refused with the reason", "[bench]") {
  CHECK_THROWS_WITH(read(""), has_text("old.json: it is empty"));
  CHECK_THROWS_WITH(read(kVersion1.substr(0, 500)), has_text("not JSON"));
  CHECK_THROWS_WITH(read("[1]"), has_text("not written by"));
  CHECK_THROWS_WITH(read_edited("gridmate-bench", "other"), has_text("not written by"));
  CHECK_THROWS_WITH(read_edited("\"version\": 1", "\"version\": 2"), has_text("2, which is newer"));
  CHECK_THROWS_WITH(read_edited("k_version\": 1", "k_version\": 2"), has_text("2 of the work"));
  CHECK_THROWS_WITH(read_edited("\"host\"", "\"x\""), has_text("devices[0]: 'host' is missing"));
  CHECK_THROWS_WITH(read_edited("2.5e+09", "\"1\""), has_text("[0]: 'median' is not a number"));
  CHECK_THROWS_WITH(read_edited("2.5e+09", "0"), has_text("'median' is too low"));
  CHECK_THROWS_WITH(read_edited("2.5e+09", "1e-320"), has_text("'median' is too low"));
  CHECK_THROWS_WITH(read_edited("2.5e+09", "1, \"median\": 2"),
                    has_text("'median' is given twice"));
  CHECK_THROWS_WITH(read_edited("{", "{\"devices\": [],"), has_text("'devices' is given twice"));
  CHECK_THROWS_WITH(read_edited("\"perft_hashed", "\"perft"),
                    has_text("two measurements of perft"));
  CHECK_THROWS_WITH(read_edited("\"copy\"", "\"paste\""), has_text("is no unit"));
  CHECK_THROWS_WITH(read_edited(": 16,", ": 17,"), has_text("copy has no size 17"));
  CHECK_THROWS_WITH(read_edited(": 16,", ": 256,"), has_text("no measurement of copy (16 KiB)"));
  CHECK_THROWS_WITH(read_edited("\"ok\"", "\"fine\""), has_text("is no status"));
  CHECK_THROWS_WITH(read_edited("\"wrong\"", "\"ok\""),
                    has_text("'status' and 'problems' disagree"));
  CHECK_THROWS_WITH(read_edited("0.15", "15"), has_text("'tolerance' is not from 0 to 1"));
  const auto read_with = [](const std::string& field) {
    return read_edited("\"kind\"", field + ", \"kind\"");
  };
  CHECK_THROWS_WITH(read_with(R"("wrong_answer": {})"),
                    has_text("wrong_answer: 'unit' is missing"));
  CHECK_THROWS_WITH(
      read_with(R"("telemetry": {"readings": {"seconds": [1], "throttle_reasons": []}})"),
      has_text("telemetry: readings: 'throttle_reasons' is not as long"));
}

TEST_CASE("the page escapes every name and loads nothing", "[bench]") {
  const std::string name = "<i a=\"'>&";
  Results results{name,  name, 1, false, 0.1, {made_up_gpu(0, 100), made_up_gpu(1, 50), wrong({})},
                  {name}};
  for (DeviceResult& device : results.devices) {
    device.identity = {name, name, name, name, name, name, name};
  }
  results.file = name;
  results.old_run = {name, name, name, name};
  results.devices[0].peer_name = results.devices[0].telemetry.trouble = name;
  results.devices[0].telemetry.readings = {{0, {1, 2, 3}}};
  const std::string html = to_html(results, judge_speed(results, {}));
  CHECK_THAT(html, has_text("&#60;i a=&#34;&#39;&#62;&#38; is slower than others"));
  CHECK_THAT(html, has_text("By node") && has_text("By device") && has_text("2 of 3 failed"));
  for (const char* unwanted : {"<i a", "<script", "src=", "href=", "url(", "nan"}) {
    CHECK_THAT(html, !has_text(unwanted));
  }
}

}  // namespace
}  // namespace gridmate::test
