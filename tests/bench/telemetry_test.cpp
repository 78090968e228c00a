// From a mock of NVML to the cause that a slow GPU is given.

#include <cstdlib>

#include "host/bench/measure/nvml.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/bench/verdict.hpp"
#include "tests/bench/devices.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

namespace bench = jobs::bench;

bench::Telemetry sensed(const char* ailments, const std::string& driver = "new",
                        const char* address = "0000:3B:00.0") {
  setenv("MOCK_NVML", ailments, 1);
  bench::Sensors sensors(address,
                         built_program("mock_nvml/" + driver + "/libnvidia-ml.so.1").c_str());
  for (const double seconds : {0, 1, 2}) sensors.read(seconds);
  unsetenv("MOCK_NVML");
  return sensors.telemetry();
}

/// Beside a sound GPU, one that has 70% of its speed in `unit`.
bench::Results with_slow(std::string_view unit, const bench::Telemetry& telemetry,
                         double spread = 0.01) {
  bench::Results results{.tolerance = 0.1, .devices = {made_up_gpu(0, 100), made_up_gpu(1, 100)}};
  results.devices[1].telemetry = telemetry;
  for (bench::Measurement& one : results.devices[1].measurements) {
    if (one.unit != unit) continue;
    one.median *= 0.7;
    one.spread = spread;
  }
  judge_speed(results, {});
  return results;
}

std::string cause_of(std::string_view unit, const char* ailments) {
  return with_slow(unit, sensed(ailments)).findings().at(0);
}

TEST_CASE("every gauge is read from a new driver and from an old one", "[bench]") {
  const bench::Telemetry telemetry = sensed("hot,narrow", GENERATE("new", "old"));
  CHECK(telemetry.trouble.empty());
  REQUIRE(telemetry.readings.size() == 3);
  CHECK(telemetry.readings[2].values == bench::Gauges{1110, 2619, 91, 412.5, 700, 4, 5, 0, 0});
  CHECK(telemetry.readings[2].throttles == 0x48);
  CHECK(telemetry.nominal == bench::Gauges{1980, 2619, {}, {}, 700, 16, 5});
}

TEST_CASE("the throttles have the bits that NVML gives them", "[bench]") {
  const auto bits = std::to_array<std::uint64_t>({
      nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown,
      nvmlClocksThrottleReasonHwPowerBrakeSlowdown,
      nvmlClocksThrottleReasonHwSlowdown,
      nvmlClocksEventReasonSwPowerCap,
      nvmlClocksEventReasonApplicationsClocksSetting | nvmlClocksEventReasonSyncBoost |
          nvmlClocksEventReasonDisplayClockSetting,
      nvmlClocksEventReasonBoardLimit | nvmlClocksEventReasonReliability,
  });
  CHECK(std::ranges::equal(jobs::bench::kThrottles, bits, {}, &jobs::bench::Throttle::bits));
}

TEST_CASE("what NVML cannot tell is left out, with the reason", "[bench]") {
  CHECK_THAT(sensed("", "absent").trouble, has_text("NVML cannot be loaded"));
  CHECK(sensed("unloaded").trouble == "nvmlInit_v2: Driver Not Loaded");
  CHECK(sensed("", "new", "nowhere").trouble == "nvmlDeviceGetHandleByPciBusId_v2: Not Found");
  CHECK_THAT(sensed("lost").trouble, has_text("GPU is lost"));
  CHECK(!sensed("lost").typical(bench::kSmClock));

  const bench::Telemetry without_ecc = sensed("no_ecc");
  CHECK(without_ecc.trouble.empty());
  CHECK(!without_ecc.typical(bench::kCorrectedErrors));
  CHECK(without_ecc.typical(bench::kTemperature) == 60);

  bench::Results results = with_slow("perft", sensed("unloaded"));
  results.devices[0].telemetry = results.devices[1].telemetry;
  CHECK_THAT(results.findings().at(0), has_text("There is no telemetry to say why"));
  CHECK(results.warnings() ==
        std::vector<std::string>{
            "telemetry is missing for node/gpu0 and 1 other GPU: nvmlInit_v2: Driver Not Loaded"});
}

TEST_CASE("a slow GPU is given the cause that fits its slow units", "[bench]") {
  CHECK_THAT(cause_of("perft", "hot,narrow"),
             Catch::Matchers::EndsWith(
                 "Likely cause: heat held its clock back in 100% of the readings, at "
                 "up to 91 °C; its SM clock ran at 1110 of 1980 MHz"));
  CHECK_THAT(cause_of("copy", "hot,narrow"),
             Catch::Matchers::EndsWith("Likely cause: its PCIe link has 4 of 16 lanes"));
  CHECK_THAT(cause_of("label", "hot,narrow"), has_text("heat") && has_text("lanes"));
  CHECK_THAT(cause_of("perft", "capped"), has_text("its power limit is set to 350 of 700 W"));
  CHECK_THAT(cause_of("perft", "flaky"), has_text("its corrected ECC errors rose by 2"));
  // The healthy mock is at its power limit, with its clock hardly lowered.
  CHECK_THAT(cause_of("perft", ""), has_text("no cause: look for another program"));
  CHECK_THAT(cause_of("copy", ""), has_text("no cause: look for a busy host"));
}

TEST_CASE("a wide spread does not excuse a GPU that overheats", "[bench]") {
  CHECK(with_slow("perft", sensed(""), 0.4).devices[1].too_noisy);
  CHECK(with_slow("perft", sensed("hot"), 0.4).devices[1].status == bench::Status::kSlow);
}

TEST_CASE("telemetry is saved, read back, and given to Prometheus", "[bench]") {
  bench::Results results = with_slow("perft", sensed("hot,no_ecc"));
  results.started = "2026-01-31T12:00:00Z";
  results.devices[0].identity.name = "a\"\\\n}";
  const std::string json = to_json(results);
  const bench::Results read = bench::read_run(ScratchFolder().write("run.json", json));
  CHECK(to_json(read) == json);
  CHECK(read.devices[1].telemetry.readings.at(1).values ==
        results.devices[1].telemetry.readings[1].values);

  const std::string metrics = to_prometheus(read, recall_scores(read));
  for (const char* line : {"passed 0", "start_time_seconds 1769860800",
                           R"(sm_clock_hertz{device="node/gpu1"} 1110000000)",
                           R"(throttled_ratio{device="node/gpu1",reason="thermal"} 1)",
                           R"(of_peers_ratio{device="node/gpu1",unit="perft",size="5"} 0.7)",
                           R"(device_status{device="node/gpu1",status="slow"} 1)",
                           R"(device_status{device="a\"\\\\x0a}",status="ok"} 1)"}) {
    CHECK_THAT(metrics, has_text(fmt::format("\ngridmate_bench_{}\n", line)));
  }
  CHECK_THAT(metrics, !has_text("ecc_"));
}

}  // namespace
}  // namespace gridmate::test
