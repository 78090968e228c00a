#pragma once

#include <optional>
#include <string>
#include <variant>

#include "host/boards/arrays.hpp"
#include "host/formats/table.hpp"

namespace gridmate::jobs {

/// The arrays that each batch has, besides the columns of its job.
struct BatchLayout {
  PlaneKind planes = PlaneKind::kPieces;
  MoveSpace move_space = MoveSpace::kNone;
  bool legal_mask = true;
  bool mover_result = false;
};

/// Texts stay on the host. A list is the digits of its numbers, with spaces between.
struct BatchTexts {
  std::vector<std::optional<std::string>> cells;
  bool are_lists = false;
};

using TrainingBatch = std::vector<std::pair<std::string, std::variant<DeviceArray, BatchTexts>>>;

/// The sample of a row that starts with its words. A bad record has none.
std::optional<Sample> sample_at(const formats::Table& table, std::size_t row);

/// The rows that are shuffled together. They go to the device as they are, and each batch is
/// gathered there.
class Window {
 public:
  /// That of a job whose rows start with the words of a Sample.
  explicit Window(const formats::Schema& schema);

  std::size_t size() const { return samples_.size(); }

  void add(const Sample& sample, const formats::Table& table, std::size_t row);
  void drop_first(std::size_t count);

  TrainingBatch batch(const std::shared_ptr<BoardEngine>& engine, const BatchLayout& layout,
                      BatchRows rows, std::size_t count);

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

}  // namespace gridmate::jobs
