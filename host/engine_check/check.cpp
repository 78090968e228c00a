#include "host/engine_check/check.hpp"
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include "core/rules/move_list.hpp"
#include "host/formats/table.hpp"

namespace gridmate::jobs {
namespace {

std::string joined(const std::vector<std::string>& words, std::string_view separator = " ") {
  return fmt::to_string(fmt::join(words, separator));
}

formats::Schema finding_schema() {
  return {{"index", Type::kInt},     {"depth", Type::kInt},        {"make_unmake", Type::kBool},
          {"kind", Type::kText},     {"fen", Type::kText},         {"start_fen", Type::kText},
          {"moves", Type::kText},    {"missing", Type::kText},     {"extra", Type::kText},
          {"problem", Type::kText},  {"last_output", Type::kText}, {"reproduce", Type::kText},
          {"duplicate", Type::kText}};
}

formats::Table finding_rows(const std::vector<Finding>& findings, const EngineSpec& engine) {
  formats::Table table(finding_schema());
  for (const Finding& finding : findings) {
    std::size_t column = 0;
    table[column++].append_int(static_cast<std::int64_t>(finding.index));
    table[column++].append_int(finding.query.depth);
    table[column++].append_bool(finding.make_unmake);
    for (const std::string& text :
         {finding.kind, finding.fen, finding.query.fen, finding.query.moves_text(),
          joined(finding.missing), joined(finding.extra), finding.cause,
          joined(finding.last_output, "\n"), reproduction(engine, finding.query),
          joined(finding.duplicate)}) {
      table[column++].append_text(text);
    }
  }
  return table;
}

constexpr std::size_t kBatchSize = 256;
constexpr int kDepthWorthAGpu = 6;

std::vector<Position> choose_positions(const EngineCheckRequest& request,
                                       std::vector<Position> suite, bool engine_offers_chess960) {
  const bool with_chess960 = request.chess960 || engine_offers_chess960;
  const bool built_in = suite.empty();
  std::vector<Position> positions = built_in ? tricky_positions(with_chess960) : std::move(suite);
  const std::vector<Position> random = reachable_positions(
      request.seed, request.random_positions.value_or(built_in ? kDefaultRandomPositions : 0),
      with_chess960);
  positions.insert(positions.end(), random.begin(), random.end());
  return positions;
}

/// Hands out the positions in order, each with its true counts, and gathers what is found.
class Check {
 public:
  Check(const EngineCheckRequest& request, PerftEngine& perft, std::vector<Position> positions)
      : request_(request), perft_(perft), positions_(std::move(positions)) {}

  std::size_t size() const { return positions_.size(); }

  void work(ForeignEngine& engine, const JobContext& context) {
    const Oracle oracle = [this](const Position& position, int depth) {
      const std::lock_guard lock(mutex_);
      return divide_all(perft_, {&position, 1}, depth).front();
    };
    while (const std::optional<Question> question = next_question()) {
      context.advance(
          {static_cast<double>(question->index) / static_cast<double>(size()), 1, "positions"});
      if (auto finding = diagnose(engine, oracle, positions_[question->index], request_.depth,
                                  question->truth)) {
        finding->index = question->index + 1;
        const std::lock_guard lock(mutex_);
        findings_.push_back(std::move(*finding));
        if (!request_.keep_going) stop();
      }
    }
  }

  void stop() { stopped_ = true; }

  EngineCheckResult result() {
    std::ranges::sort(findings_, {}, &Finding::index);
    std::span<const Position> checked = positions_;
    if (!request_.keep_going && !findings_.empty()) {
      findings_.resize(1);
      checked = checked.first(findings_.front().index);
    }
    const auto chess960 =
        std::ranges::count_if(checked, [](const Position& one) { return one.chess960; });
    return {checked.size(), static_cast<std::size_t>(chess960), std::move(findings_)};
  }

 private:
  struct Question {
    std::size_t index;
    std::vector<Count> truth;
  };

  std::optional<Question> next_question() {
    const std::lock_guard lock(mutex_);
    if (stopped_ || next_ == size()) return std::nullopt;
    if (next_ % kBatchSize == 0) {
      const auto batch = std::span(positions_).subspan(next_, std::min(kBatchSize, size() - next_));
      truths_ = divide_all(perft_, batch, request_.depth);
    }
    const std::size_t index = next_++;
    return Question{index, std::move(truths_[index % kBatchSize])};
  }

  const EngineCheckRequest& request_;
  PerftEngine& perft_;
  std::vector<Position> positions_;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;  ///< for all below, and for `perft_`
  std::size_t next_ = 0;
  std::vector<std::vector<Count>> truths_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<std::vector<Count>> divide_all(PerftEngine& perft, std::span<const Position> positions,
                                           int depth) {
  std::vector<Board> children;
  std::vector<std::vector<Count>> divides;
  for (const Position& position : positions) {
    const MoveList moves(position.board);
    for (const Move move : moves) children.push_back(play(position.board, move));
    divides.emplace_back(moves.size());
  }
  const std::vector<Count> counts = perft.count(children, {.depth = depth - 1});
  if (std::ranges::count(counts, kOverflow) > 0) throw Error("overflow: a count passes 2^128");
  auto next = counts.begin();
  for (std::vector<Count>& divide : divides) {
    for (Count& count : divide) count = *next++;
  }
  return divides;
}

EngineCheckResult check_engine(const EngineCheckRequest& request, const JobContext& context) {
  context.advance({0});
  std::vector<Position> suite;
  if (!request.inputs.empty()) {
    formats::Inputs inputs(request.inputs);
    suite = read_suite(inputs, request.chess960);
  }
  const auto writer =
      request.wants_rows() ? open_table_writer(request.output, finding_schema()) : nullptr;
  const auto backend = open_backend(request.backend, context, request.depth >= kDepthWorthAGpu);
  const std::unique_ptr<PerftEngine> perft = backend->perft_engine();
  const std::unique_ptr<ForeignEngine> first = open_engine(request.engine);
  Check check(request, *perft,
              choose_positions(request, std::move(suite), first->offers_chess960()));
  const auto work = [&](ForeignEngine* engine) {
    try {
      check.work(engine != nullptr ? *engine : *open_engine(request.engine), context);
    } catch (...) {
      check.stop();
      throw;
    }
  };
  // These threads only wait on their engines, so they are not oneTBB's, nor bound by --threads.
  std::vector<std::future<void>> others;
  for (std::size_t job = 1; job < std::min(request.jobs, check.size()); ++job) {
    others.push_back(std::async(std::launch::async, work, nullptr));
  }
  work(first.get());
  for (std::future<void>& other : others) other.get();

  EngineCheckResult result = check.result();
  if (writer) {
    writer->append(finding_rows(result.findings, request.engine));
    writer->finish();
  }
  return result;
}

}  // namespace gridmate::jobs
