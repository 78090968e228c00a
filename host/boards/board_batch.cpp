#include "host/boards/board_batch.hpp"

#include <fmt/format.h>

#include <deque>

#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs {
namespace {

std::string place_name(int gpu) { return gpu == kHost ? "cpu" : "cuda:" + std::to_string(gpu); }

std::string type_name(ElementType type) {
  switch (type.kind) {
    case ElementType::kBool: return "bool";
    case ElementType::kInt: return "int" + std::to_string(type.bits);
    case ElementType::kUint: return "uint" + std::to_string(type.bits);
    case ElementType::kFloat: return "float" + std::to_string(type.bits);
  }
  return "another type";
}

void require_whole_numbers(std::string_view name, const ArrayView& array) {
  const auto [kind, bits] = array.type;
  const bool is_whole = (kind == ElementType::kInt || kind == ElementType::kUint) &&
                        (bits == 8 || bits == 16 || bits == 32 || bits == 64);
  if (!is_whole && array.size > 0)
    throw BadArgument(fmt::format("{} must hold integers, not {}", name, type_name(array.type)));
}

std::size_t checked_count(std::size_t boards) {
  if (boards <= kMostBoards) return boards;
  throw BadArgument(fmt::format("{} boards are too many: the most is {}", boards, kMostBoards));
}

/// A GPU's proofs have room for no more, and all devices take the same positions.
void require_usual_armies(std::span<const Position> starts) {
  constexpr int kMostMen = 16;
  for (const Position& start : starts) {
    if (popcount(start.board.pieces<Side::kMover>()) > kMostMen ||
        popcount(start.board.pieces<Side::kWaiter>()) > kMostMen)
      throw BadArgument("a side has more than 16 men in " + formats::to_fen(start));
  }
}

}  // namespace

/// On a GPU, boards share this with all that are taken from them. So a fault is not lost, and
/// nothing waits, when the boards that met it are dropped.
struct BoardBatch::Family {
  /// A caller's array, which the device has yet to read.
  struct Loan {
    std::shared_ptr<const void> owner;
    std::unique_ptr<Milestone> read;
  };

  explicit Family(const std::shared_ptr<BoardEngine>& engine)
      : faults(std::make_shared<FaultLog>(engine)) {}
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;

  ~Family() {
    if (!loans.empty()) loans.back().read->wait();
  }

  void borrow(Loan loan) {
    while (!loans.empty() && loans.front().read->is_reached()) loans.pop_front();
    loans.push_back(std::move(loan));
  }

  std::shared_ptr<FaultLog> faults;
  std::uint32_t calls = 0;
  std::deque<Loan> loans;
};

BoardBatch::BoardBatch(std::shared_ptr<BoardEngine> engine, MoveSpace space,
                       std::span<const Position> starts, std::size_t count)
    : engine_(std::move(engine)),
      space_(space),
      steps_(uploaded<Move>(*engine_, steps_of(space))),
      family_(std::make_shared<Family>(engine_)),
      size_(checked_count(count)),
      games_(engine_->allocate(size_ * GameArrays::kBytesEach)) {
  require_usual_armies(starts);
  const auto positions = uploaded(*engine_, starts);
  engine_->run(
      StartGames{games(), positions->as<Position>(), static_cast<std::uint32_t>(starts.size())},
      size_);
  engine_->run(ProveDeaths{games()}, size_);
}

std::unique_lock<std::mutex> BoardBatch::lock() const {
  return std::unique_lock(family_->faults->mutex);
}

void BoardBatch::throw_fault_unless_on_gpu() const {
  if (gpu() == kHost) family_->faults->throw_first();
}

DeviceArray BoardBatch::watched(DeviceArray array) const {
  array.faults = family_->faults;
  return array;
}

void BoardBatch::require_one_each(std::string_view name, std::size_t count) const {
  if (count == size_) return;
  throw BadArgument(
      fmt::format("{} needs an entry for each of the {} boards, but has {}", name, size_, count));
}

/// The host's numbers are checked at once, and a GPU's where they are.
std::shared_ptr<DeviceBytes> BoardBatch::read(const ArrayView& array,
                                              const Parameter& parameter) const {
  if (array.gpu != kHost && array.gpu != gpu()) {
    throw BadArgument(fmt::format("{} is on {}, but the boards are on {}", parameter.name,
                                  place_name(array.gpu), place_name(gpu())));
  }
  family_->calls = std::max(family_->calls + 1, 1U);  // a new slot has refused call 0
  const auto reading = [&](FaultSlot* faults, std::int32_t* numbers) {
    return ReadNumbers{array.data,       array.type,        array.stride,
                       parameter.lowest, parameter.highest, parameter.fault,
                       faults,           family_->calls,    numbers};
  };
  if (array.gpu == kHost) {
    std::vector<std::int32_t> numbers(array.size);
    FaultSlot faults;
    const ReadNumbers read_one = reading(&faults, numbers.data());
    for (std::uint32_t place = 0; place < array.size; ++place) read_one(place);
    throw_fault(faults.first);
    return uploaded<std::int32_t>(*engine_, numbers);
  }
  auto numbers = engine_->allocate(array.size * sizeof(std::int32_t));
  engine_->run(reading(family_->faults->slot(), numbers->as<std::int32_t>()), array.size);
  if (array.owner) family_->borrow({array.owner, engine_->milestone()});
  return numbers;
}

std::shared_ptr<DeviceBytes> BoardBatch::read_moves(const ArrayView& move_index) const {
  require_one_each("move_index", move_index.size);
  require_whole_numbers("move_index", move_index);
  return read(move_index, {"move_index", kNoMove, size_of(space_) - 1, Fault::kNoSuchMove});
}

DeviceArray BoardBatch::legal_mask() const {
  const auto held = lock();
  return watched(legal_mask_of(engine_, games().recents, size_, space_));
}

DeviceArray BoardBatch::planes(PlaneKind kind) const {
  const auto held = lock();
  return watched(planes_of(engine_, games().recents, size_, kind));
}

DeviceArray BoardBatch::random_moves(std::uint64_t seed) const {
  const auto held = lock();
  DeviceArray moves = array_of<std::int64_t>(engine_, size_);
  engine_->run(DrawMoves{games(), space_, seed, moves.bytes->as<std::int64_t>()}, size_);
  return watched(std::move(moves));
}

DeviceArray BoardBatch::move_index(std::span<const std::string> ucis) const {
  require_one_each("ucis", ucis.size());
  std::vector<MoveToken> tokens(size_, {.kind = MoveToken::kNull});
  for (std::size_t board = 0; board < size_; ++board) {
    if (ucis[board].empty()) continue;
    const std::optional<MoveToken> token = formats::token_of(ucis[board]);
    if (!token || token->kind == MoveToken::kNull) {
      throw BadArgument(
          fmt::format("ucis[{}] is {}, which is no move", board, formats::excerpt(ucis[board])));
    }
    tokens[board] = *token;
  }
  const auto held = lock();
  const auto on_device = uploaded<MoveToken>(*engine_, tokens);
  DeviceArray moves = array_of<std::int64_t>(engine_, size_);
  engine_->run(NumberMoves{games().recents, space_, on_device->as<MoveToken>(),
                           family_->faults->slot(), moves.bytes->as<std::int64_t>()},
               size_);
  throw_fault_unless_on_gpu();
  return watched(std::move(moves));
}

void BoardBatch::step(const ArrayView& move_index) {
  const auto held = lock();
  const auto indices = read_moves(move_index);
  engine_->run(PlayMoves{games(),
                         {space_, steps_->as<Move>()},
                         indices->as<std::int32_t>(),
                         family_->faults->slot(),
                         family_->calls},
               size_);
  engine_->run(ProveDeaths{games()}, size_);
  throw_fault_unless_on_gpu();
}

void BoardBatch::reset(const ArrayView& mask) {
  require_one_each("mask", mask.size);
  if (size_ > 0 && mask.type != ElementType::of<bool>() &&
      mask.type != ElementType::of<std::uint8_t>())
    throw BadArgument("mask must hold bool or uint8, not " + type_name(mask.type));
  const auto held = lock();
  const auto chosen = read(mask, {"mask", 0, UINT8_MAX, Fault::kNone});
  engine_->run(ResetGames{games(), chosen->as<std::int32_t>()}, size_);
  engine_->run(ProveDeaths{games()}, size_);
}

BoardBatch BoardBatch::take(const ArrayView& indices) const {
  require_whole_numbers("indices", indices);
  if (size_ == 0 && indices.size > 0) throw BadArgument("there is no board to take");
  const auto held = lock();
  BoardBatch taken = *this;
  taken.size_ = checked_count(indices.size);
  const auto chosen =
      read(indices, {"indices", 0, static_cast<std::int32_t>(size_) - 1, Fault::kNoSuchBoard});
  if (gpu() == kHost) taken.family_ = std::make_shared<Family>(engine_);
  taken.games_ = engine_->allocate(taken.size_ * GameArrays::kBytesEach);
  engine_->run(TakeGames{games(), chosen->as<std::int32_t>(), taken.games()}, taken.size_);
  return taken;
}

std::vector<Recent> BoardBatch::recents_on_host() const {
  family_->faults->throw_first();
  std::vector<Recent> recents(size_);
  engine_->download(games().recents, std::as_writable_bytes(std::span(recents)));
  return recents;
}

std::vector<std::string> BoardBatch::fens() const {
  const auto held = lock();
  std::vector<std::string> texts;
  texts.reserve(size_);
  for (const Recent& recent : recents_on_host()) texts.push_back(formats::to_fen(recent.now));
  return texts;
}

std::vector<std::string> BoardBatch::uci(const ArrayView& move_index) const {
  const auto held = lock();
  std::vector<std::int32_t> indices(size_);
  engine_->download(read_moves(move_index)->data(), std::as_writable_bytes(std::span(indices)));
  const std::vector<Recent> recents = recents_on_host();
  const MoveLookup lookup{space_, steps_of(space_).data()};
  std::vector<std::string> names(size_);
  for (std::uint32_t board = 0; board < size_; ++board) {
    if (indices[board] == kNoMove) continue;
    const Move move = lookup.find(recents[board].now, indices[board]);
    if (move == kNullMove) throw_fault({Fault::kIllegalIndex, board, indices[board]});
    names[board] = formats::to_uci(recents[board].now, move);
  }
  return names;
}

}  // namespace gridmate::jobs
