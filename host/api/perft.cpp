#include <algorithm>
#include <ostream>

#include "core/move_list.hpp"
#include "host/api/fens.hpp"
#include "host/api/options.hpp"
#include "host/api/task.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/uci.hpp"
#include "host/formats/records/lines.hpp"
#include "host/jobs/perft/job.hpp"

namespace gridmate {
namespace {

constexpr std::size_t kMostWarnings = 20;
constexpr std::size_t kFensBetweenPolls = 1 << 16;

/// As in "fens:3: ", or nothing where there is only one.
std::string place_of(std::size_t index, std::size_t count) {
  return count == 1 ? "" : std::string(api::kFensSource) + ":" + std::to_string(index + 1) + ": ";
}

formats::ParsedFen parse(std::string_view fen, bool chess960) {
  if (std::string flaw = api::flaw_of(fen); !flaw.empty()) return {.error = std::move(flaw)};
  return formats::parse_fen(fen == "startpos" ? kStartFen : formats::content_of(fen), chess960);
}

/// All are read before any is counted, so that a bad one costs no time.
std::vector<Position> read_positions(const std::vector<std::string>& fens,
                                     const RunOptions& options) {
  std::vector<Position> positions;
  std::size_t warnings = 0;
  for (std::size_t index = 0; index < fens.size(); ++index) {
    const formats::ParsedFen parsed = parse(fens[index], options.chess960);
    if (!parsed.error.empty()) throw BadArgument(place_of(index, fens.size()) + parsed.error);
    if (!parsed.warning.empty() && ++warnings <= kMostWarnings && options.on_warning) {
      options.on_warning(place_of(index, fens.size()) + parsed.warning);
    }
    if ((index + 1) % kFensBetweenPolls == 0 && options.poll) options.poll();
    positions.push_back(parsed.position);
  }
  if (warnings > kMostWarnings && options.on_warning) {
    options.on_warning(std::to_string(warnings - kMostWarnings) + " more positions have warnings");
  }
  return positions;
}

struct Counted {
  std::string move;
  NodeCount nodes;
};

/// A perft job, with all that it needs and finds.
class Counting {
 public:
  Counting(const std::vector<std::string>& fens, jobs::PerftRequest request,
           const RunOptions& options)
      : request_(std::move(request)),
        backend_(api::backend_options(options)),
        positions_(read_positions(fens, options)),
        rows_(request_, false) {
    backend_.warn = [this](const std::string& message) { warnings.push_back(message); };
  }

  void run(const std::stop_token& stop) {
    const auto records = [&, taken = std::size_t{0}]() mutable {
      std::optional<formats::PositionRecord> record;
      if (taken == positions_.size()) return record;
      const Position& position = positions_[taken++];
      return record = {api::kFensSource, taken, positions_.size() == 1 ? 0 : taken, position};
    };
    jobs::run_perft_job(
        records, request_, rows_, backend_,
        {.on_rows = [&](const formats::Table& table) { collect(table); },
         .on_warning = [&](const std::string& message) { warnings.push_back(message); },
         .on_mismatch = [](const std::string& message) { throw CheckFailed(message); },
         .on_batch = [&](bool /*last*/) { api::throw_if_requested(stop); },
         .on_progress = [&](double /*share*/,
                            double /*nodes*/) { api::throw_if_requested(stop); }});
  }

  std::vector<Counted> counts;
  std::vector<std::string> warnings;

 private:
  const formats::Column& column(const formats::Table& table, std::string_view name) const {
    const formats::Schema& schema = rows_.schema();
    return table[std::ranges::find(schema, name, &formats::Field::name) - schema.begin()];
  }

  void collect(const formats::Table& table) {
    const formats::Column& errors = column(table, "error");
    const formats::Column& nodes = column(table, "nodes");
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      if (!errors.is_null(row)) {
        throw BadArgument(place_of(counts.size(), positions_.size()).append(errors.text_at(row)));
      }
      const Count count = formats::parse_count(nodes.text_at(row)).value_or(kOverflow);
      counts.push_back(
          {std::string(request_.divide ? column(table, "move").text_at(row) : ""),
           {static_cast<std::uint64_t>(count >> 64), static_cast<std::uint64_t>(count)}});
    }
  }

  jobs::PerftRequest request_;
  jobs::BackendOptions backend_;
  std::vector<Position> positions_;
  jobs::PerftRows rows_;
};

std::vector<Counted> count(const std::vector<std::string>& fens, jobs::PerftRequest request,
                           const RunOptions& options) {
  const auto counting = std::make_shared<Counting>(fens, std::move(request), options);
  api::Task(options.threads, [counting](const std::stop_token& stop) {
    counting->run(stop);
  }).finish(options.poll);
  if (options.on_warning) std::ranges::for_each(counting->warnings, std::ref(options.on_warning));
  return std::move(counting->counts);
}

}  // namespace

std::string to_string(NodeCount count) {
  return formats::to_decimal(Count{count.high} << 64 | count.low);
}

std::ostream& operator<<(std::ostream& out, NodeCount count) { return out << to_string(count); }

NodeCount perft(std::string_view fen, int depth, const CountOptions& options) {
  return perft_each({std::string(fen)}, depth, options).front();
}

std::vector<NodeCount> perft_each(const std::vector<std::string>& fens, int depth,
                                  const CountOptions& options) {
  std::vector<NodeCount> counts;
  for (const Counted& row : count(fens, api::perft_request(depth, options), options.run)) {
    counts.push_back(row.nodes);
  }
  return counts;
}

std::map<std::string, NodeCount> divide(std::string_view fen, int depth,
                                        const CountOptions& options) {
  jobs::PerftRequest request = api::perft_request(depth, options);
  if (depth == 0) throw BadArgument("divide needs a depth of at least 1");
  request.divide = true;
  std::map<std::string, NodeCount> counts;
  for (const Counted& row : count({std::string(fen)}, request, options.run)) {
    if (!row.move.empty()) counts.emplace(row.move, row.nodes);
  }
  return counts;
}

std::vector<std::string> legal_moves(std::string_view fen, const RunOptions& options) {
  const Position position = read_positions({std::string(fen)}, options).front();
  std::vector<std::string> names;
  for (const Move move : MoveList(position.board)) names.push_back(formats::to_uci(position, move));
  std::ranges::sort(names);
  return names;
}

}  // namespace gridmate
