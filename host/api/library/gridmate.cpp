// The functions of gridmate.hpp.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "host/api/library/row_job.hpp"
#include "host/api/library/table_stream.hpp"
#include "host/api/options.hpp"
#include "host/formats/text.hpp"

namespace gridmate {

struct Batch::Contents {
  formats::Schema schema;
  formats::Table table;
};

struct BatchReader::State {
  State(std::shared_ptr<api::RowJob> job, api::Caller waiting)
      : tables(std::move(job)), caller(std::move(waiting)) {}

  api::TableStream tables;
  api::Caller caller;
};
namespace {

api::Caller caller_of(const RunOptions& run) { return {run.poll, run.on_warning}; }

/// `options` have the last word.
template <class Request>
Request request_of(Request request, const RunOptions& run, const Options& options) {
  if (run.threads < 0) throw BadArgument("threads cannot be negative");
  request.backend.threads = run.threads;
  request.backend.memory = run.memory;
  request.chess960 = run.chess960;
  api::OptionTable table = api::options_of(request);
  table.set("backend", run.backend);
  table.set("verify", fmt::to_string(run.verify));
  if (!run.devices.empty()) table.set("devices", fmt::to_string(fmt::join(run.devices, ",")));
  for (const auto& [name, value] : options) {
    if (name == "output" || name == "format")
      throw BadArgument(name + " is for BatchReader::save()");
    table.set(name, value);
  }
  return request;
}

template <class Request>
BatchReader reader_of(Request request, const RunOptions& run, const Options& options) {
  const api::Caller caller = caller_of(run);
  return BatchReader(std::make_unique<BatchReader::State>(
      api::RowJob::plan(request_of(std::move(request), run, options), caller), caller));
}

BatchReader label_source(jobs::LabelRequest request, const LabelRequest& given) {
  request.columns = given.columns;
  request.tags = given.tags;
  request.fen_column = given.fen_column;
  request.per_ply = given.per_ply;
  request.unique = given.unique;
  request.syzygy = given.syzygy;
  request.strict = given.strict;
  api::OptionTable table = api::options_of(request);
  table.set("winnability", given.winnability);
  table.set("mate", given.mate);
  if (given.budget) table.set("budget", *given.budget);
  return reader_of(std::move(request), given.run, given.options);
}

std::vector<api::Counted> count_fens(std::vector<std::string> fens, int depth, bool divide,
                                     const CountOptions& options) {
  jobs::PerftRequest request{.fens = api::fens_of(std::move(fens)),
                             .moves = options.moves,
                             .divide = divide,
                             .merge = options.hash};
  api::options_of(request).set("depth", depth);
  return api::count(request_of(std::move(request), options.run, {}), caller_of(options.run));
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
  for (const api::Counted& one : count_fens(fens, depth, false, options))
    counts.push_back(one.nodes);
  return counts;
}

std::map<std::string, NodeCount> divide(std::string_view fen, int depth,
                                        const CountOptions& options) {
  std::map<std::string, NodeCount> counts;
  for (const api::Counted& one : count_fens({std::string(fen)}, depth, true, options))
    counts.emplace(one.move, one.nodes);
  return counts;
}

std::vector<std::string> legal_moves(std::string_view fen, const RunOptions& options) {
  return api::legal_moves(fen, options.chess960, caller_of(options));
}

std::size_t Batch::size() const { return contents_->table.row_count(); }

Value Batch::at(std::size_t row, std::size_t column) const {
  if (row >= size()) throw BadArgument("the batch has no row " + std::to_string(row));
  if (column >= contents_->schema.size())
    throw BadArgument("the batch has no column " + std::to_string(column));
  return api::value_at(contents_->table[column], row);
}

Value Batch::at(std::size_t row, std::string_view column) const {
  const formats::Schema& schema = contents_->schema;
  const auto field = std::ranges::find(schema, column, &formats::Field::name);
  if (field == schema.end())
    throw BadArgument("the batch has no column " + formats::excerpt(column));
  return at(row, static_cast<std::size_t>(field - schema.begin()));
}

BatchReader::BatchReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
BatchReader::BatchReader(BatchReader&& other) noexcept = default;
BatchReader& BatchReader::operator=(BatchReader&& other) noexcept = default;
BatchReader::~BatchReader() = default;

std::vector<std::string> BatchReader::columns() const {
  std::vector<std::string> names;
  for (const formats::Field& field : state_->tables.job().schema()) names.push_back(field.name);
  return names;
}

std::optional<Batch> BatchReader::next() {
  std::optional<formats::Table> table = state_->tables.next(state_->caller);
  if (!table) return std::nullopt;
  return Batch(std::make_shared<Batch::Contents>(
      Batch::Contents{state_->tables.job().schema(), std::move(*table)}));
}

Summary BatchReader::save(const std::string& path, const std::string& format) {
  return state_->tables.job().save(path, format, state_->caller);
}

std::optional<Summary> BatchReader::summary() const { return state_->tables.job().summary(); }

BatchReader label_files(std::vector<std::string> paths, const LabelRequest& request) {
  return label_source({.inputs = std::move(paths)}, request);
}

BatchReader label_fens(std::vector<std::string> fens, const LabelRequest& request) {
  return label_source({.fens = api::fens_of(std::move(fens))}, request);
}

BatchReader perft_rows(std::vector<std::string> paths, const Options& options,
                       const RunOptions& run) {
  return reader_of(jobs::PerftRequest{.inputs = std::move(paths)}, run, options);
}

}  // namespace gridmate
