#include "host/boards/batcher.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gridmate::jobs {
namespace {

ElementType element_type_of(const formats::Field& field) {
  if (field.type == Type::kBool) return ElementType::of<bool>();
  if (field.type == Type::kUint) return ElementType::of<std::uint64_t>();
  const bool is_real = field.type == Type::kReal || field.is_often_null;  // NaN stands for a null
  return is_real ? ElementType::of<double>() : ElementType::of<std::int64_t>();
}

std::uint64_t word_at(const formats::Column& column, std::size_t row, ElementType type) {
  if (type.kind == ElementType::kBool) return column.bool_at(row) ? 1 : 0;
  if (type.kind == ElementType::kUint) return column.uint_at(row);
  if (type.kind == ElementType::kInt) return column.is_null(row) ? -1 : column.int_at(row);
  if (column.is_null(row))
    return std::bit_cast<std::uint64_t>(std::numeric_limits<double>::quiet_NaN());
  return std::bit_cast<std::uint64_t>(
      column.type() == Type::kReal ? column.real_at(row) : static_cast<double>(column.int_at(row)));
}

/// The sample of a row that starts with its words. A bad record has none.
std::optional<Sample> sample_at(const formats::Table& table, std::size_t row) {
  if (table[0].is_null(row)) return std::nullopt;
  std::array<std::uint64_t, kSampleWords> words{};
  for (std::size_t word = 0; word < words.size(); ++word) words[word] = table[word].uint_at(row);
  return std::bit_cast<Sample>(words);
}

/// The rows that are shuffled together. They go to the device as they are, and each batch is
/// gathered there.
class Window {
 public:
  explicit Window(const formats::Schema& schema) {
    for (const formats::Field& field : std::span(schema).subspan(kSampleWords))
      columns_.push_back({field, element_type_of(field)});
  }

  std::size_t size() const { return samples_.size(); }

  void add(const Sample& sample, const formats::Table& table, std::size_t row) {
    samples_.push_back(sample);
    std::size_t place = kSampleWords;
    for (Column& column : columns_) {
      const formats::Column& cells = table[place++];
      if (!cells.holds_characters()) {
        column.words.push_back(word_at(cells, row, column.type));
      } else if (cells.is_null(row)) {
        column.texts.emplace_back();
      } else {
        column.texts.emplace_back(cells.text_at(row));
      }
    }
  }

  void drop_first(std::size_t count) {
    const auto drop = [count](auto& values) {
      values.erase(values.begin(), values.begin() + std::min(count, values.size()));
    };
    drop(samples_);
    on_device_.reset();
    for (Column& column : columns_) {
      drop(column.words);
      drop(column.texts);
      column.on_device.reset();
    }
  }

  TrainingBatch batch(const std::shared_ptr<BoardEngine>& engine, const BatchLayout& layout,
                      BatchRows rows, std::size_t count) {
    if (!on_device_) on_device_ = uploaded<Sample>(*engine, samples_);
    TrainingBatch arrays;
    const auto add_array = [&](std::string name, ElementType type) {
      const DeviceArray array(engine, {count}, type);
      arrays.emplace_back(std::move(name), array);
      return array.bytes;
    };
    const auto opened = engine->allocate(count * sizeof(Recent));
    const bool has_moves = layout.move_space != MoveSpace::kNone;
    OpenSamples open{on_device_->as<Sample>(), rows, layout.move_space, opened->as<Recent>()};
    open.white_to_move = add_array("white_to_move", ElementType::of<bool>())->as<bool>();
    open.results = add_array("result", ElementType::of<float>())->as<float>();
    if (layout.mover_result)
      open.mover_results = add_array("mover_result", ElementType::of<float>())->as<float>();
    if (has_moves)
      open.move_indices =
          add_array("move_index", ElementType::of<std::int64_t>())->as<std::int64_t>();
    engine->run(open, count);

    arrays.emplace(arrays.begin(), "planes", planes_of(engine, open.recents, count, layout.planes));
    if (has_moves && layout.legal_mask)
      arrays.emplace_back("legal_mask",
                          legal_mask_of(engine, open.recents, count, layout.move_space));

    for (Column& column : columns_) {
      if (holds_characters(column.field.type)) {
        BatchTexts texts{.are_lists = column.field.type == Type::kList};
        for (std::uint32_t place = 0; place < count; ++place)
          texts.cells.push_back(std::move(column.texts[rows[place]]));
        arrays.emplace_back(column.field.name, std::move(texts));
        continue;
      }
      if (!column.on_device) column.on_device = uploaded<std::uint64_t>(*engine, column.words);
      engine->run(GatherCells{column.on_device->as<std::uint64_t>(), rows,
                              column.type.kind == ElementType::kBool,
                              add_array(column.field.name, column.type)->data()},
                  count);
    }
    return arrays;
  }

 private:
  struct Column {
    formats::Field field;
    ElementType type;  ///< of `words`
    std::vector<std::uint64_t> words{};
    std::vector<std::optional<std::string>> texts{};
    std::shared_ptr<DeviceBytes> on_device{};
  };

  std::vector<Sample> samples_;
  std::shared_ptr<DeviceBytes> on_device_;  ///< from the first batch until the rows change
  std::vector<Column> columns_;
};

std::size_t batches_for(std::size_t rows, std::size_t size) { return (rows + size - 1) / size; }

/// Deals the rows of a job to ranks in turn, and a rank's batches to its workers. Each of them sees
/// all rows, so all agree on the number of batches without a word between them.
class Batcher {
 public:
  Batcher(std::shared_ptr<BoardEngine> engine, const formats::Schema& schema, BatchLayout layout,
          const BatchOrder& order)
      : engine_(std::move(engine)),
        layout_(layout),
        order_(order),
        window_rows_(std::max<std::size_t>(batches_for(order.shuffle, order.size), 1) * order.size),
        window_(schema) {}

  std::optional<TrainingBatch> next(const NextTable& next_table) {
    while (due_.empty()) {
      if (has_ended_) return std::nullopt;
      window_.drop_first(std::exchange(planned_rows_, 0));
      has_ended_ = !fill(next_table);
      has_ended_ ? plan_last_window() : plan(window_rows_, window_rows_ / order_.size);
    }
    const Due due = due_.front();
    due_.pop_front();
    return window_.batch(engine_, layout_, due.rows, due.count);
  }

 private:
  struct Due {
    BatchRows rows;
    std::size_t count;
  };

  /// Says whether the window is not the last of any rank. Ranks differ by one row at most, so it
  /// takes two rows more to know that.
  bool fill(const NextTable& next_table) {
    while (window_.size() < window_rows_ + 2) {
      if (next_row_ == table_.row_count()) {
        std::optional<formats::Table> table = next_table();
        if (!table) return false;
        table_ = std::move(*table);
        next_row_ = 0;
        continue;
      }
      const std::size_t row = next_row_++;
      const std::optional<Sample> sample = sample_at(table_, row);
      if (sample && (order_.keeps_ends || !sample->ends_game) && order_.rank.owns(dealt_++))
        window_.add(*sample, table_, row);
    }
    return true;
  }

  /// Cuts the first rows of the window into so many batches, and notes those of this worker.
  void plan(std::size_t rows, std::size_t batches) {
    std::uint64_t key = 0;
    for (const std::uint64_t part :
         {order_.shuffle_seed, order_.epoch, std::uint64_t{order_.rank.index}, batches_})
      key = scrambled(key ^ part);
    std::uint32_t first = 0;
    for (std::size_t later = batches; later-- > 0; ++batches_) {
      // Each later batch is left a row, if there are enough.
      const std::size_t left = rows - first;
      const std::size_t count = std::min<std::size_t>(
          left > later ? left - later : std::min<std::size_t>(left, 1), order_.size);
      if (batches_ >= order_.skip && order_.worker.owns(batches_ - order_.skip)) {
        const auto window = static_cast<std::uint32_t>(rows);
        due_.push_back(
            {order_.shuffle > 0 ? BatchRows(first, window, key) : BatchRows(first), count});
      }
      first += count;
    }
    planned_rows_ = rows;
  }

  /// All ranks have as many batches as the one with the most rows needs, or under `drop_last` as
  /// the one with the fewest can fill.
  void plan_last_window() {
    const std::uint64_t gone = batches_ * order_.size;
    const std::size_t ranks = order_.rank.count;
    plan(window_.size(), order_.drop_last
                             ? (dealt_ / ranks - gone) / order_.size
                             : batches_for(batches_for(dealt_, ranks) - gone, order_.size));
  }

  std::shared_ptr<BoardEngine> engine_;
  BatchLayout layout_;
  BatchOrder order_;
  std::size_t window_rows_;  ///< of whole batches
  Window window_;
  std::deque<Due> due_;
  formats::Table table_;
  std::size_t next_row_ = 0;
  std::uint64_t dealt_ = 0;    ///< the rows of all ranks
  std::uint64_t batches_ = 0;  ///< those of this rank that have been planned
  std::size_t planned_rows_ = 0;
  bool has_ended_ = false;
};

}  // namespace

NextBatch batches_of(std::shared_ptr<BoardEngine> engine, const formats::Schema& schema,
                     BatchLayout layout, const BatchOrder& order) {
  return std::bind_front(&Batcher::next, Batcher(std::move(engine), schema, layout, order));
}

}  // namespace gridmate::jobs
