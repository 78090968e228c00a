#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "host/boards/arrays.hpp"
#include "host/cluster/devices.hpp"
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

/// Which rows make the batches of one reading. docs/training.md says what each field means.
struct BatchOrder {
  std::uint32_t size = 1;
  std::uint32_t shuffle = 0;
  std::uint64_t shuffle_seed = 0;
  std::uint64_t epoch = 0;
  Shard rank;
  Shard worker;
  bool drop_last = false;
  std::uint64_t skip = 0;
  bool keeps_ends = false;  ///< of games, where no move was played
};

/// Both give nothing at the end.
using NextTable = std::function<std::optional<formats::Table>()>;
using NextBatch = std::function<std::optional<TrainingBatch>(const NextTable&)>;

/// Of a job whose rows start with the words of a Sample.
NextBatch batches_of(std::shared_ptr<BoardEngine> engine, const formats::Schema& schema,
                     BatchLayout layout, const BatchOrder& order);

}  // namespace gridmate::jobs
