#include "host/api/options.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <iterator>
#include <sstream>

#include "core/mates/mate.hpp"
#include "host/api/marked_table.hpp"
#include "host/label/parts/saved.hpp"
#include "host/system/quantities.hpp"
#include "host/system/unicode.hpp"
#include "host/system/wording.hpp"

namespace gridmate::api {
namespace {

using system::parse_seconds;
using system::parse_whole_number;

constexpr int kMostThreads = 1024;
constexpr int kHighestDevice = 1023;
constexpr std::uint64_t kMostShards = 1'000'000;

std::string as_it_is(const std::string& text) { return text; }

std::vector<std::string> parse_words(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::vector<int> parse_devices(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const auto device =
        static_cast<int>(parse_whole_number(text.substr(start, end - start), 0, kHighestDevice));
    if (std::ranges::count(devices, device) > 0) system::reject_value(text, "each device once");
    devices.push_back(device);
    start = end + 1;
  }
  return devices;
}

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) system::reject_value(text, "a share such as 3/16");
  const std::uint64_t count = parse_whole_number(text.substr(slash + 1), 1, kMostShards);
  const std::uint64_t number = parse_whole_number(text.substr(0, slash), 1, count);
  return {static_cast<std::uint32_t>(number - 1), static_cast<std::uint32_t>(count)};
}

std::vector<std::pair<std::string, double>> parse_split(const std::string& text) {
  constexpr std::size_t kLongestName = 24;
  const auto is_of_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  std::vector<std::pair<std::string, double>> shares;
  double sum = 0;
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t sign = item.find('=');
    const std::string name(trim(std::string_view(item).substr(0, sign)));
    if (sign == std::string::npos || name.empty() || name.size() > kLongestName ||
        !std::ranges::all_of(name, is_of_name) ||
        std::ranges::count(shares, name, &decltype(shares)::value_type::first) > 0) {
      system::reject_value(
          item, "a new name of up to 24 letters and digits with its share, as in test=0.2");
    }
    sum += shares
               .emplace_back(name,
                             system::parse_tolerance(trim(std::string_view(item).substr(sign + 1))))
               .second;
  }
  if (std::abs(sum - 1) > 1e-6) system::reject_value(text, "shares that add up to 1");
  return shares;
}

void add_output(OptionTable& table, formats::OutputOptions& output) {
  table.group = Option::Group::kOutput;
  table
      .add_path(
          "output", "FILE", output.path,
          "Write to FILE, in the format of its extension; add .zst, .gz, .bz2 or .xz to compress")
      .letter = 'o';
  table.add_choice<formats::Format>(
      "format", output.format, formats::kFormatNames,
      "Default: by the extension of -o; a table on a terminal; else CSV");
}

void add_backend(OptionTable& table, BackendOptions& backend) {
  table.add_choice<BackendKind>(
      "backend", backend.kind, kBackendNames,
      "Where the work is done. Default: auto, a GPU if there is one and the job gains from it");
}

void add_resources(OptionTable& table, BackendOptions& backend) {
  table.group = Option::Group::kResources;
  add_backend(table, backend);
  table.add_parsed("devices", "0,1", backend.devices, parse_devices,
                   "The GPUs to use; see `gridmate devices`. Default: all");
  table.add_number("threads", backend.threads, 1, kMostThreads,
                   "Default: one for each core, within any CPU quota");
  table.add_parsed("memory", "SIZE", backend.memory, system::parse_memory,
                   "Limit for the whole job, such as 4G. Default: most of a GPU's free memory, and "
                   "a quarter of the host's");
}

void add_destinations(OptionTable& table, jobs::bench::Destinations& to) {
  table.add_path("json", "FILE", to.json, "Save the results; FILE may be that of the old run");
  table.add_path("report", "FILE.html", to.report, "Write a page with charts");
  table.add_path("prometheus", "FILE.prom", to.prometheus,
                 "Write metrics for the node exporter's textfile collector");
  add_output(table, to.table);
}

void add_timeout(OptionTable& table, std::chrono::milliseconds& timeout) {
  table.add_parsed("timeout", "TIME", timeout, parse_seconds,
                   "A device that is silent this long has hung. Default: 60s");
}

void add_fen_column(OptionTable& table, std::string& column) {
  table.add_parsed("fen_column", "NAME", column, as_it_is,
                   "The name or number of a table's FEN column. Default: found by name or content");
}

std::string parse_encoding(const std::string& name) {
  try {
    const system::Decoder known(name);
  } catch (const Error&) {
    system::reject_value(name, "an encoding that `iconv -l` lists, such as cp1251");
  }
  return name;
}

/// The options of every job that reads records. They come after its own.
template <class Request>
void add_shared(MarkedTable& row, Request& request) {
  constexpr bool kLabels = std::is_same_v<Request, jobs::LabelRequest>;
  const Shard shard = request.shard.value_or(Shard{});
  row(kLabels ? saved_if_set(request.encoding, 3) : saved_by_effect())
      .add_parsed("encoding", "NAME", request.encoding, parse_encoding,
                  "That of the inputs, such as cp1251. Default: UTF-8, UTF-16 or Windows-1252");
  row(kLabels ? always_saved(request.chess960, 15) : saved_by_effect())
      .add_switch("chess960", request.chess960, "Read every record as Chess960");
  row(kLabels ? always_saved(request.verify, 21) : decides_nothing())
      .add_parsed("verify", "all|FRACTION", request.verify, system::parse_share,
                  "Recompute that share on the reference backend");
  row(kLabels ? decides_nothing()
              : always_saved(fmt::format("{}/{}", shard.index + 1, shard.count), 7))
      .add_parsed("shard", "3/16", request.shard, parse_shard,
                  "Do only the third of 16 shares of the job");
  row(decides_nothing())
      .add_path("timings", "FILE", request.timings,
                "Write the CPU time of each step as JSON, and name the step that limits the job");
  add_output(row(saved_by_effect()), request.output);
  add_resources(row(decides_nothing()), request.backend);
}

Mark saved_sides(const std::vector<std::pair<std::string, double>>& split, int place) {
  Mark mark{.place = place};
  for (const auto& [side, share] : split)
    mark.traits.push_back({" " + side, fmt::to_string(share)});
  return mark;
}

// The switches that perft's checkpoints and stamps began with, each of which spells them its way.

Mark decides_figures(bool is_on, int place) {
  return {{{"", is_on ? "on" : "off"}}, place, is_on ? "true" : "false"};
}

Mark decides_subtrees(bool is_on, int place) {
  return {{{"", is_on ? "on" : "off"}}, place, is_on ? "false" : "true", true};
}

MarkedTable rows_of(jobs::LabelRequest& request) {
  MarkedTable row;
  const bool writes_pgn = request.output.format_of_parts() == formats::Format::kPgn;
  row(saved_by_effect())
      .add_inputs("INPUT", request.inputs,
                  "Files or folders of PGN, FEN, EPD, CSV, TSV, JSON, Parquet or Arrow, compressed "
                  "or not; - for standard input")
      .required = true;
  row(saved_by_effect())
      .add_list("columns", request.columns, "The columns to show; a wrong name lists them all");
  row(writes_pgn ? always_saved(fmt::join(request.tags, ","), 14) : saved_by_effect())
      .add_list("tags", request.tags, "PGN tags, EPD operations or fields to show as tag_NAME");
  add_fen_column(row(always_saved(request.fen_column, 1)), request.fen_column);
  row(saved_if_set(request.moves_column, 2))
      .add_parsed("moves_column", "NAME", request.moves_column, as_it_is,
                  "The name or number of a table's column of games. Default: moves, movetext, pgn "
                  "or an, unless the table has positions");
  row(always_saved(request.per_ply, 16))
      .add_switch("per_ply", request.per_ply, "A row for every position of every game");
  row(saved_if_set(request.unique, 4))
      .add_switch("unique", request.unique, "A row for each distinct position, and a count");
  row(saved_if_set(request.unique_moves, 7))
      .add_switch("unique_moves", request.unique_moves,
                  "With --per-ply: a row for each distinct position and move, and a count")
      .excludes = "unique";
  row(saved_if_set(request.unique_games, 5))
      .add_switch("unique_games", request.unique_games,
                  "Keep the first of the games that have one start and the same moves");
  row(saved_if_set(request.where, 6))
      .add_parsed("where", "EXPR", request.where, as_it_is,
                  "Keep the rows for which this holds, as in \"in_check and white_elo >= 2000\"");
  row(saved_if_set(request.reaches, 8))
      .add_parsed(
          "reaches", "EXPR", request.reaches, as_it_is,
          "Keep the games in which this holds at some ply, and add the first as matched_at");
  row(saved_if_set(request.position, 9))
      .add_parsed("position", "FEN", request.position, as_it_is,
                  "Keep the games that pass through this position");
  row(saved_if_set(request.sample, 10))
      .add_parsed("sample", "FRACTION", request.sample, system::parse_share,
                  "Keep that share of the rows");
  row(saved_sides(request.split, 11))
      .add_parsed(
          "split", "train=0.8,test=0.2", request.split, parse_split,
          "Put each game on one side: in the column split, or for games in a file of its own");
  row(saved_if_set(request.seed, 12))
      .add_number("seed", request.seed, 0, UINT64_MAX, "For the sample and the split. Default: 0");
  row(saved_if_set(kMoveSpaceNames[static_cast<int>(request.move_space)], 13))
      .add_choice<MoveSpace>("move_space", request.move_space, kMoveSpaceNames,
                             "How move_index and legal_indices number moves");
  row(decides_nothing())
      .add_path("scratch", "DIR", request.scratch,
                "Where work past the memory goes. Default: the temporary folder");
  row(always_saved(jobs::kWinnabilityNames[static_cast<int>(request.winnability)], 17))
      .add_choice<WinnabilityMode>(
          "winnability", request.winnability, jobs::kWinnabilityNames,
          "Prove which sides can no longer mate; full also finds a mating line for those that can");
  row(always_saved(request.budget.value_or(jobs::kDefaultBudget), 18))
      .add_number("budget", request.budget, 1, jobs::kMostBudget,
                  "The positions that full may search for each side. Default: " +
                      std::to_string(jobs::kDefaultBudget));
  row(always_saved(request.mate, 19))
      .add_number("mate", request.mate, 1, kMaxMateMoves,
                  "Find the shortest forced mate of at most N moves, up to " +
                      std::to_string(kMaxMateMoves));
  row(always_saved(jobs::describe_tables(request.syzygy), 20))
      .add_path("syzygy", "DIR", request.syzygy, "Look positions up in the Syzygy tables in DIR");
  row(saved_by_effect())
      .add_parsed("part_size", "SIZE", request.part_size, system::parse_part_size,
                  "With --shard or a folder for -o: the input of each part");
  row(decides_nothing())
      .add_switch("strict", request.strict, "Fail, with status 1, if any record has an error");
  add_shared(row, request);
  return row;
}

MarkedTable rows_of(jobs::PerftRequest& request) {
  MarkedTable row;
  row(saved_by_effect())
      .add_inputs(
          "INPUT", request.inputs,
          "Files or folders of positions; - for standard input. Default: the initial position");
  row(saved_by_effect())
      .add_parsed("fen", "FEN", request.fen, as_it_is, "Count from this position")
      .excludes = "INPUT";
  row(saved_by_effect())
      .add_switch("chess960_starts", request.chess960_starts,
                  "Count from each of the 960 initial positions of Chess960");
  add_fen_column(row(saved_by_effect()), request.fen_column);
  row({.place = 4, .stamp = fmt::to_string(fmt::join(request.tags, ","))})
      .add_list("tags", request.tags, "EPD operations or fields to show as tag_NAME");
  row(saved_by_effect())
      .add_parsed("moves", "\"e2e4 e7e5\"", request.moves, parse_words, "Play these moves first");
  row(saved_by_effect())
      .add_number("depth", request.depth, 0, kMaxPerftDepth,
                  "Count at this depth. Default: each that a line states, as in ;D5 4865609");
  row(saved_by_effect())
      .add_number(
          "max_depth", request.max_depth, 0, kMaxPerftDepth,
          "Skip stated counts that are deeper; without INPUT, count at each depth up to this")
      .excludes = "depth";
  row(decides_figures(request.divide, 1))
      .add_switch("divide", request.divide, "A row for each first move");
  row(decides_figures(request.statistics, 2))
      .add_switch("stats", request.statistics, "Also count captures, checks, mates and the like");
  row(decides_figures(request.unique, 3))
      .add_switch("unique", request.unique, "Also count the distinct positions at that depth");
  row(decides_subtrees(!request.merge, 5))
      .add_switch("no_hash", request.merge, "Walk every path, without merging equal positions",
                  false);
  row(decides_nothing())
      .add_path("checkpoint", "DIR", request.checkpoint,
                "Save finished work in DIR, and resume from it");
  row(decides_subtrees(!request.subtrees.empty(), 6))
      .add_path("subtrees", "FILE", request.subtrees,
                "List each subtree with its multiplicity, count and device");
  row(decides_nothing())
      .add_switch(
          "strict", request.strict,
          "Fail, with status 1, if any row has an error, or a FEN castles only as Chess960");
  add_shared(row, request);
  return row;
}

}  // namespace

OptionTable options_of(jobs::LabelRequest& request) { return rows_of(request).table(); }
OptionTable options_of(jobs::PerftRequest& request) { return rows_of(request).table(); }

void note_saved_options(jobs::LabelRequest& request) {
  request.saved = rows_of(request).saved_options();
}

void note_saved_options(jobs::PerftRequest& request) {
  request.saved = rows_of(request).saved_options();
}

jobs::PerftRequest perft_request_of(const store::Identity& checkpoint) {
  jobs::PerftRequest request;
  OptionTable table = options_of(request);
  for (const Option& option : table.options()) {
    const std::string value = value_of(checkpoint, OptionName{option.name});
    if (!value.empty() && value != "off") table.set(option.name, value == "on" ? "true" : value);
  }
  if (!request.shard) throw Error("the checkpoint does not name a job of perft in its first line");
  return request;
}

OptionTable options_of(jobs::PackRequest& request) {
  OptionTable table = options_of(static_cast<jobs::LabelRequest&>(request));
  table.remove({"columns", "tags", "per_ply", "unique", "unique_moves", "move_space", "format"});
  return table;
}

OptionTable options_of(jobs::MergeRequest& request) {
  OptionTable table;
  table.add_inputs("FILE", request.inputs, "What the shards wrote, or folders of it").required =
      true;
  add_output(table, request.output);
  return table;
}

OptionTable options_of(jobs::AuditRequest& request) {
  OptionTable table;
  Option& input =
      table.add_text("INPUT", "", "A list of --subtrees, or the folder of a --checkpoint",
                     [&request](const std::string& path) {
                       if (!request.input.empty()) throw Error("give one list or folder at a time");
                       request.input = path;
                     });
  input.kind = Option::Kind::kInputs;
  input.required = true;
  table.add_parsed("sample", "FRACTION", request.sample, system::parse_share,
                   "Count only that share of the entries again. Default: all");
  add_resources(table, request.backend);
  return table;
}

OptionTable options_of(jobs::EngineCheckRequest& request) {
  OptionTable table;
  table.add_inputs("SUITE", request.inputs,
                   "FEN or EPD files. Default: tricky and random positions");
  table
      .add_parsed("engine", "COMMAND", request.engine.command, system::split_command,
                  "The program and its arguments; no shell runs it")
      .required = true;
  table.add_choice<jobs::Protocol>(
      "protocol", request.engine.protocol, jobs::kProtocolNames,
      "UCI's `go perft N` (the default), or perftree's `COMMAND DEPTH FEN [MOVES]`");
  table.add_number("depth", request.depth, 1, kMaxPerftDepth, "Default: 3");
  table.add_number("positions", request.random_positions, 0, 10'000'000,
                   "Random positions to add. Default: 500 without a suite, else none");
  table.add_number("seed", request.seed, 0, UINT64_MAX, "For the random positions. Default: 1");
  table.add_number("jobs", request.jobs, 1, 256, "Copies of the engine to run at once. Default: 1");
  table.add_parsed("timeout", "SECONDS", request.engine.timeout, parse_seconds,
                   "For each answer. Default: 30");
  table.add_switch("keep_going", request.keep_going,
                   "Check every position; group failures by kind");
  table.add_switch(
      "chess960", request.chess960,
      "Read the suite as Chess960; add such positions even if the engine has no UCI_Chess960");
  add_output(table, request.output);
  add_resources(table, request.backend);
  return table;
}

OptionTable options_of(jobs::bench::BenchRequest& request) {
  OptionTable table;
  table.add_choice<jobs::bench::Level>(
      "level", request.level, jobs::bench::kLevelNames,
      "5 s for a job's prologue; 30 s, the default; or a burn-in of 15 min, for acceptance");
  table.add_parsed("time", "TIME", request.time, parse_seconds,
                   "How long to measure. Default: that of the level");
  table
      .add_text("burn_in", "TIME",
                "Also fill and check each device's memory, and go on for this long, as in 10m",
                [&request](const std::string& text) {
                  request.time = parse_seconds(text);
                  request.burn_in = true;
                })
      .excludes = "time";
  add_timeout(table, request.timeout);
  table.add_parsed("tolerance", "FRACTION", request.tolerance, system::parse_tolerance,
                   "How much slower a device may be than its kind, or than it was. Default: 15%");
  table.add_number("expect_devices", request.expected_devices, 1, 1'000'000,
                   "Fail if all ranks together have fewer");
  table.add_path("compare", "OLD.json", request.compare,
                 "Fail if a device is slower than in this result of --json");
  table.add_path("evidence", "FOLDER", request.evidence,
                 "Where wrong answers are saved. Default: beside --json, or else here");
  add_destinations(table, request.to);
  add_resources(table, request.backend);
  return table;
}

OptionTable options_of(jobs::bench::CompareRequest& request) {
  OptionTable table;
  table.add_inputs("RUN", request.runs, "Two results of --json: the old, then the new").required =
      true;
  table.add_parsed("tolerance", "FRACTION", request.tolerance, system::parse_tolerance,
                   "How much slower a device may be. Default: as in the new run");
  add_destinations(table, request.to);
  return table;
}

OptionTable options_of(jobs::bench::ReportRequest& request) {
  OptionTable table;
  table.add_inputs("RUN", request.runs, "A result of --json").required = true;
  add_destinations(table, request.to);
  return table;
}

OptionTable options_of(jobs::bench::ReplayRequest& request) {
  OptionTable table;
  table.add_inputs("FILE", request.runs, "A wrong answer that bench has saved").required = true;
  table.add_parsed("time", "TIME", request.time, parse_seconds,
                   "How long to keep trying. Default: 10s");
  add_timeout(table, request.timeout);
  add_resources(table, request.backend);
  return table;
}

OptionTable options_of(UciRequest& request) { return options_of(request.backend); }

OptionTable options_of(DevicesRequest& request) {
  OptionTable table;
  add_backend(table, request.backend);
  add_output(table, request.output);
  return table;
}

OptionTable options_of(formats::OutputOptions& output) {
  OptionTable table;
  add_output(table, output);
  return table;
}

OptionTable options_of(BackendOptions& backend) {
  OptionTable table;
  add_resources(table, backend);
  return table;
}

}  // namespace gridmate::api
