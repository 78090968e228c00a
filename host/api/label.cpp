#include <algorithm>

#include "host/api/table_stream.hpp"
#include "host/formats/diagnostic.hpp"

namespace gridmate {

struct Batch::Contents {
  formats::Schema schema;
  formats::Table table;
};

struct BatchReader::State {
  State(api::LabelSource source, const LabelRequest& request)
      : tables(api::Labelling::plan(std::move(source), request)), options(request.run) {}

  api::TableStream tables;
  RunOptions options;
};

namespace {

class FenStrings final : public api::Fens {
 public:
  explicit FenStrings(std::vector<std::string> texts) : texts_(std::move(texts)) {}

  std::size_t size() const override { return texts_.size(); }
  std::optional<std::string_view> at(std::size_t index) const override { return texts_[index]; }

 private:
  std::vector<std::string> texts_;
};

}  // namespace

std::size_t Batch::size() const { return contents_->table.row_count(); }

Value Batch::at(std::size_t row, std::size_t column) const {
  if (row >= size()) throw BadArgument("the batch has no row " + std::to_string(row));
  if (column >= contents_->schema.size()) {
    throw BadArgument("the batch has no column " + std::to_string(column));
  }
  return api::value_at(contents_->table[column], row);
}

Value Batch::at(std::size_t row, std::string_view column) const {
  const formats::Schema& schema = contents_->schema;
  const auto field = std::ranges::find(schema, column, &formats::Field::name);
  if (field == schema.end()) {
    throw BadArgument("the batch has no column " + formats::excerpt(column));
  }
  return at(row, static_cast<std::size_t>(field - schema.begin()));
}

BatchReader::BatchReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
BatchReader::BatchReader(BatchReader&& other) noexcept = default;
BatchReader& BatchReader::operator=(BatchReader&& other) noexcept = default;
BatchReader::~BatchReader() = default;

std::vector<std::string> BatchReader::columns() const {
  std::vector<std::string> names;
  for (const formats::Field& field : state_->tables.labelling().schema()) {
    names.push_back(field.name);
  }
  return names;
}

std::optional<Batch> BatchReader::next() {
  std::optional<formats::Table> table =
      state_->tables.next(state_->options.poll, state_->options.on_warning);
  if (!table) return std::nullopt;
  return Batch(std::make_shared<Batch::Contents>(
      Batch::Contents{state_->tables.labelling().schema(), std::move(*table)}));
}

std::optional<Summary> BatchReader::summary() const { return state_->tables.labelling().summary(); }

BatchReader label_files(std::vector<std::string> paths, const LabelRequest& request) {
  return BatchReader(std::make_unique<BatchReader::State>(std::move(paths), request));
}

BatchReader label_fens(std::vector<std::string> fens, const LabelRequest& request) {
  return BatchReader(
      std::make_unique<BatchReader::State>(std::make_shared<FenStrings>(std::move(fens)), request));
}

}  // namespace gridmate
