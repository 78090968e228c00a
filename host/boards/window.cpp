#include "host/boards/window.hpp"

#include <algorithm>
#include <bit>

namespace gridmate::jobs {
namespace {

/// These come as floats, so that NaN can stand for an empty cell.
constexpr auto kOftenEmpty = std::to_array<std::string_view>(
    {"white_elo", "black_elo", "eval_cp", "eval_mate", "mate_in", "plies", "ended_at"});

ElementType element_type_of(const formats::Field& field) {
  if (field.type == Type::kBool) return ElementType::of<bool>();
  if (field.type == Type::kUint) return ElementType::of<std::uint64_t>();
  const bool is_real = field.type == Type::kReal || std::ranges::count(kOftenEmpty, field.name) > 0;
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

}  // namespace

std::optional<Sample> sample_at(const formats::Table& table, std::size_t row) {
  if (table[0].is_null(row)) return std::nullopt;
  std::array<std::uint64_t, kSampleWords> words{};
  for (std::size_t word = 0; word < words.size(); ++word) words[word] = table[word].uint_at(row);
  return std::bit_cast<Sample>(words);
}

Window::Window(const formats::Schema& schema) {
  for (const formats::Field& field : std::span(schema).subspan(kSampleWords))
    columns_.push_back({field, element_type_of(field)});
}

void Window::add(const Sample& sample, const formats::Table& table, std::size_t row) {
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

void Window::drop_first(std::size_t count) {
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

TrainingBatch Window::batch(const std::shared_ptr<BoardEngine>& engine, const BatchLayout& layout,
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

}  // namespace gridmate::jobs
