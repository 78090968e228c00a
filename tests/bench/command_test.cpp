#include "tests/support/command.hpp"

#include <algorithm>

#include "host/bench/job.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/cluster/devices.hpp"
#include "tests/bench/devices.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using jobs::bench::read_run;
using Words = std::vector<std::string>;

/// So short a run on a busy machine has rates of any size, so all but none are tolerated.
Words quick(Words more) {
  more.insert(more.begin(),
              {"bench", "--backend", "cpu", "--time", "0.001", "--tolerance", "99.999%"});
  return more;
}

void check_refused(Words arguments, const std::string& cause) {
  arguments.insert(arguments.begin(), "bench");
  const CommandResult result = run_gridmate(arguments);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, has_text(cause));
}

TEST_CASE("bench prints a table, and compares with the file that it replaces", "[bench][cli]") {
  const ScratchFolder folder;
  const std::string json = folder.path("run.json");
  const CommandResult first =
      run_gridmate(quick({"--json", json, "--report", folder.path("run.html")}));
  CHECK(first.status == 0);
  CHECK(first.out.starts_with("device,unit,size,rate,median,spread_pct,"));
  CHECK(std::ranges::count(first.out, '\n') == 10);
  CHECK_THAT(first.err, has_text("passed in"));
  CHECK_THAT(read_file(folder.path("run.html")), has_text("/cpu <b>ok</b>"));

  jobs::bench::Results faster = read_run(json);
  for (auto& measurement : faster.devices.at(0).measurements) measurement.median *= 1e12;
  folder.write("run.json", to_json(faster));
  const CommandResult second = run_gridmate(quick({"--json", json, "--compare", json}));
  CHECK(second.status == 1);
  CHECK_THAT(second.err, has_text("/cpu is slower than in the old run"));
  CHECK_THAT(read_file(json), has_text(R"("status": "slow")"));
  CHECK(run_gridmate(quick({"--compare", json})).status == 0);
}

TEST_CASE("bench refuses before it runs", "[bench][cli]") {
  const ScratchFolder folder;
  const std::string foreign = folder.write("foreign.json", "{}");
  const std::string empty = folder.write("empty.json", to_json(jobs::bench::Results{}));
  check_refused({"--burn-in", "10h", "--compare", foreign, "--json", foreign}, "not written by");
  CHECK(read_file(foreign) == "{}");
  CHECK(!folder.has("foreign.json.partial"));
  check_refused({"--burn-in", "10h", "--compare", empty}, "nothing to compare");
  check_refused({"--burn-in", "10h", "--report", folder.path("no/such.html")}, "cannot write");
  check_refused({"--json", "-", "--format", "csv"}, "standard output");
  check_refused({"--json", "/dev/stdout", "--report", "-"}, "standard output");
  check_refused({"--json", empty, "-o", empty}, "--json writes " + empty);
  check_refused({"--burn-in", "10m", "--time", "5"}, "excludes");
  check_refused({"--burn-in", "10 weeks"}, "such as 10m");
  check_refused({"--tolerance", "10"}, "10%");
  check_refused({"--level", "endless"}, "quick, standard or long");
  check_refused({"--json", empty, "--prometheus", empty}, "--json writes " + empty);
  check_refused({"compare", empty}, "give the old run and the new one, not 1 file");
  check_refused({"compare", foreign, empty}, "cannot compare with " + foreign);
  check_refused({"compare", empty, empty}, "nothing to compare");
  check_refused({"compare", empty, empty, "--time", "1"}, "see `gridmate bench compare --help`");
  check_refused({"--tolerance", "1%", "compare", empty, empty},
                "--tolerance cannot come before `compare`");
  check_refused({"report", foreign}, "cannot report on " + foreign);
  check_refused({"replay", empty}, "it has no saved wrong answer");
}

TEST_CASE("the long level is a burn-in", "[bench][cli]") {
  CHECK_THAT(run_gridmate(quick({"--level", "long", "--memory", "16M"})).out, has_text(",memory,"));
  CHECK_THAT(run_gridmate(quick({"--level", "quick"})).out, !has_text(",memory,"));
}

TEST_CASE("saved runs are compared and reported without running anything", "[bench][cli]") {
  const ScratchFolder folder;
  const auto saved = [&](const char* name, const char* started, double speed) {
    return folder.write(name, to_json(jobs::bench::Results{
                                  "0.1.0", started, 30, false, 0.15, {made_up_gpu(0, speed)}}));
  };
  const std::string fast = saved("fast.json", "2026-01-01T00:00:00Z", 100);
  const std::string slow = saved("slow.json", "2026-02-02T00:00:00Z", 50);
  const std::string judged = folder.path("judged.json");
  const CommandResult compared = run_gridmate(
      {"bench", "compare", fast, slow, "--json", judged, "--report", folder.path("compared.html")});
  CHECK(compared.status == 1);
  CHECK_THAT(compared.out, has_text("node/gpu0,perft,depth 5,5 k nodes/s,5000,2.5,9,,50,slow\n"));
  CHECK_THAT(read_file(folder.path("compared.html")),
             has_text(fast + " · 2026-01-01") && has_text(slow + " · 2026-02-02"));
  CHECK(run_gridmate({"bench", "compare", slow, fast}).status == 0);
  CHECK(run_gridmate({"bench", "compare", fast, slow, "--tolerance", "60%"}).status == 0);
  CHECK(run_gridmate({"bench", "compare", slow, judged}).status == 0);  // its verdict is made anew

  const CommandResult reported =
      run_gridmate({"bench", "report", judged, "--prometheus", folder.path("run.prom")});
  CHECK(reported.status == 0);
  CHECK(reported.out == compared.out);
  CHECK(reported.err == compared.err);
  CHECK_THAT(read_file(folder.path("run.prom")), has_text("\ngridmate_bench_passed 0\n"));
  CHECK(!folder.has("run.prom.partial"));
}

TEST_CASE("the printed command replays a wrong answer, whatever the names", "[bench][cli]") {
  const ScratchFolder folder;
  jobs::bench::DeviceResult device{{"../'; touch ran; '/cpu", host_name(), "cpu"}};
  device.fail(jobs::bench::Status::kWrong, "gave a wrong answer");
  device.mistake = {"perft", 4, "cpu", 1, 0, {"a position", "1 node", "2 nodes"}};
  jobs::bench::Results results{.devices = {device}};
  save_mistakes(results, folder.path("it's $(touch ran)"), {});

  const std::string warning = results.warnings().at(0);
  const std::string arguments = warning.substr(warning.rfind(" bench replay "));
  const CommandResult replayed =
      run_program({"sh", "-c", R"(cd "$1" && "$0")" + arguments + " --time 0.001", built_program(),
                   folder.path()});
  CHECK(replayed.status == 0);
  CHECK_THAT(replayed.err, has_text("passed in") && has_text("1 thread"));
  CHECK(!folder.has("ran"));

  results.devices[0].identity.host = "elsewhere";
  check_refused({"replay", folder.write("far.json", to_json(results))},
                "is on elsewhere: run this there");
}

TEST_CASE("bench says that --devices does nothing on the CPU", "[bench][cli]") {
  CHECK_THAT(run_gridmate(quick({"--devices", "0"})).err, has_text("--devices has no effect"));
}

TEST_CASE("bench saves its results when the table cannot be written", "[bench][cli]") {
  const ScratchFolder folder;
  CHECK(run_gridmate(quick({"-o", "/dev/full", "--json", folder.path("run.json")})).status == 2);
  CHECK(read_run(folder.path("run.json")).devices.size() == 1);
}

TEST_CASE("bench counts the devices of all ranks", "[bench][mpi]") {
  if (!has_mpi()) return;
  const ScratchFolder folder;
  const CommandResult result =
      run_on_ranks(3, quick({"--expect-devices", "4", "--json", folder.path("run.json")}));
  CHECK(result.status == 1);
  CHECK_THAT(result.err, has_text("1 of 4 expected devices is missing: found 3 on "));
  CHECK(std::ranges::count(result.out, '\n') == 1 + 3 * 9);
  CHECK_THAT(read_run(folder.path("run.json")).devices.at(2).identity.name, has_text("/rank2/cpu"));
}

TEST_CASE("bench names a rank that freezes, and keeps the others' results", "[bench][mpi]") {
  if (!has_mpi()) return;
  // The second rank is stopped once the run has begun, and let go when the results are there.
  const std::string script = R"(
    cd "$1"
    job=("$0" bench --backend cpu --memory 16M --time 2 --timeout 2 --json run.json)
    mpirun --allow-run-as-root --oversubscribe --quiet -n 1 "${job[@]}" : \
      -n 1 sh -c 'echo $$ >pid; exec "$@"' sh "${job[@]}" &
    await() { until [[ -e $1 ]] || ! kill -0 $!; do sleep 0.05; done; }
    await run.json.partial; sleep 0.5; kill -STOP $(<pid)
    await run.json; kill -CONT $(<pid)
    wait $!)";
  const ScratchFolder folder;
  const CommandResult result = run_program({"bash", "-c", script, built_program(), folder.path()});
  CAPTURE(result.err);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, has_text("/rank1/cpu hung: its rank was silent"));
  CHECK(read_run(folder.path("run.json")).devices.at(0).is_sound());
}

}  // namespace
}  // namespace gridmate::test
