// Array and Boards of gridmate.hpp.

#include <fmt/format.h>

#include <deque>
#include <string>

#include "host/api/library/batch_stream.hpp"
#include "host/boards/arrays.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/text.hpp"

namespace gridmate {

struct Array::Contents : jobs::DeviceArray {};

Array api::published(jobs::DeviceArray array) {
  return Array(std::make_shared<Array::Contents>(Array::Contents{std::move(array)}));
}

const std::vector<std::size_t>& Array::shape() const { return contents_->shape; }
std::size_t Array::size() const { return contents_->size(); }
ElementType Array::type() const { return contents_->type; }
int Array::gpu() const { return contents_->engine->gpu(); }

void* Array::data(void* stream) const {
  contents_->bytes->share_with(stream);
  return contents_->bytes->data();
}

void Array::copy_to(void* host, ElementType as) const {
  const bool bools_as_bytes =
      type() == ElementType::of<bool>() && as == ElementType::of<std::uint8_t>();
  if (as != type() && !bools_as_bytes) throw BadArgument("the array has elements of another type");
  contents_->copy_to(host);
}

Array::operator ArrayView() const {
  if (shape().size() != 1) throw BadArgument("an array of one dimension is needed");
  ArrayView view;
  view.data = data();
  view.size = size();
  view.type = type();
  view.gpu = gpu();
  return view;
}

std::vector<std::string_view> outcome_names() {
  std::vector<std::string_view> names(kOutcomeCount);
  for (int outcome = 0; outcome < kOutcomeCount; ++outcome)
    names[outcome] = name_of(static_cast<Outcome>(outcome));
  return names;
}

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

/// What a call takes in one of its arrays.
struct Parameter {
  std::string_view name;
  std::int32_t lowest;
  std::int32_t highest;
  Fault::Kind fault;
};

}  // namespace

struct Boards::State {
  /// On a GPU, boards share this with all that are taken from them. So a fault is not lost, and
  /// nothing waits, when the boards that met it are dropped.
  struct Family {
    /// A caller's array, which the device has yet to read.
    struct Loan {
      std::shared_ptr<const void> owner;
      std::unique_ptr<Milestone> read;
    };

    explicit Family(const std::shared_ptr<BoardEngine>& engine)
        : faults(std::make_shared<jobs::FaultLog>(engine)) {}
    Family(const Family&) = delete;
    Family& operator=(const Family&) = delete;

    ~Family() {
      if (!loans.empty()) loans.back().read->wait();
    }

    void borrow(Loan loan) {
      while (!loans.empty() && loans.front().read->is_reached()) loans.pop_front();
      loans.push_back(std::move(loan));
    }

    std::shared_ptr<jobs::FaultLog> faults;
    std::uint32_t calls = 0;
    std::deque<Loan> loans;
  };

  /// The `count` boards take the `starts` in turn.
  State(std::span<const Position> starts, std::size_t count, const BoardsOptions& options) {
    if (options.threads < 0) throw BadArgument("threads cannot be negative");
    space = jobs::move_space_named(options.move_space);
    engine = open_board_engine(gpu_named(options.device), options.threads);
    steps = jobs::uploaded<Move>(*engine, steps_of(space));
    family = std::make_shared<Family>(engine);
    size = checked_count(count);
    memory = engine->allocate(size * GameArrays::kBytesEach);
    require_usual_armies(starts);
    const auto positions = jobs::uploaded(*engine, starts);
    run(StartGames{games(), positions->as<Position>(), static_cast<std::uint32_t>(starts.size())});
    run(ProveDeaths{games()});
  }

  GameArrays games() const { return GameArrays::at(memory->data(), size); }
  void run(const BoardStep& step) const { engine->run(step, size); }
  auto lock() const { return std::unique_lock(family->faults->mutex); }

  void throw_fault_unless_on_gpu() const {
    if (engine->gpu() == kHost) family->faults->throw_first();
  }

  Array watched(jobs::DeviceArray array) const {
    array.faults = family->faults;
    return api::published(std::move(array));
  }

  /// A `T` for each board, as written by the step that `step_for(values)` gives.
  template <class T, class StepFor>
  Array written_by(StepFor step_for) const {
    jobs::DeviceArray array(engine, {size}, ElementType::of<T>());
    run(step_for(array.bytes->as<T>()));
    return watched(std::move(array));
  }

  template <class T>
  Array tell(T* TellOutcomes::*array) const {
    const auto held = lock();
    return written_by<T>([&](T* values) {
      TellOutcomes telling{games()};
      telling.*array = values;
      return telling;
    });
  }

  void require_one_each(std::string_view name, std::size_t count) const {
    if (count == size) return;
    throw BadArgument(
        fmt::format("{} needs an entry for each of the {} boards, but has {}", name, size, count));
  }

  /// The host's numbers are checked at once, and a GPU's where they are.
  std::shared_ptr<DeviceBytes> read(const ArrayView& array, const Parameter& parameter) const {
    if (array.gpu != kHost && array.gpu != engine->gpu()) {
      throw BadArgument(fmt::format("{} is on {}, but the boards are on {}", parameter.name,
                                    place_name(array.gpu), place_name(engine->gpu())));
    }
    family->calls = std::max(family->calls + 1, 1U);  // a new slot has refused call 0
    const auto reading = [&](FaultSlot* faults, std::int32_t* numbers) {
      return ReadNumbers{array.data,       array.type,        array.stride,
                         parameter.lowest, parameter.highest, parameter.fault,
                         faults,           family->calls,     numbers};
    };
    if (array.gpu == kHost) {
      std::vector<std::int32_t> numbers(array.size);
      FaultSlot faults;
      const ReadNumbers read_one = reading(&faults, numbers.data());
      for (std::uint32_t place = 0; place < array.size; ++place) read_one(place);
      jobs::throw_fault(faults.first);
      return jobs::uploaded<std::int32_t>(*engine, numbers);
    }
    auto numbers = engine->allocate(array.size * sizeof(std::int32_t));
    engine->run(reading(family->faults->slot(), numbers->as<std::int32_t>()), array.size);
    if (array.owner) family->borrow({array.owner, engine->milestone()});
    return numbers;
  }

  std::shared_ptr<DeviceBytes> read_moves(const ArrayView& move_index) const {
    require_one_each("move_index", move_index.size);
    require_whole_numbers("move_index", move_index);
    return read(move_index, {"move_index", kNoMove, size_of(space) - 1, Fault::kNoSuchMove});
  }

  std::vector<Recent> recents_on_host() const {
    family->faults->throw_first();
    std::vector<Recent> recents(size);
    engine->download(games().recents, std::as_writable_bytes(std::span(recents)));
    return recents;
  }

  MoveSpace space;
  std::shared_ptr<BoardEngine> engine;
  std::shared_ptr<DeviceBytes> steps;  ///< of the space
  std::shared_ptr<Family> family;
  std::size_t size;
  std::shared_ptr<DeviceBytes> memory;  ///< of the games
};

Boards::Boards(std::size_t count, const BoardsOptions& options)
    : state_(
          std::make_unique<State>(std::array{start_position(options.chess960)}, count, options)) {}

Boards::Boards(std::vector<std::string> fens, const BoardsOptions& options) {
  const std::vector<Position> starts = api::read_positions(
      *api::fens_of(std::move(fens)), options.chess960, {.on_warning = options.on_warning});
  state_ = std::make_unique<State>(starts, starts.size(), options);
}

Boards::Boards(std::unique_ptr<State> state) : state_(std::move(state)) {}
Boards::Boards(Boards&& other) noexcept = default;
Boards& Boards::operator=(Boards&& other) noexcept = default;
Boards::~Boards() = default;

std::size_t Boards::size() const { return state_->size; }
int Boards::gpu() const { return state_->engine->gpu(); }

Array Boards::ended() const { return state_->tell(&TellOutcomes::ended); }
Array Boards::outcome() const { return state_->tell(&TellOutcomes::outcomes); }
Array Boards::result() const { return state_->tell(&TellOutcomes::results); }

Array Boards::legal_mask() const {
  const auto held = state_->lock();
  return state_->watched(
      jobs::legal_mask_of(state_->engine, state_->games().recents, size(), state_->space));
}

Array Boards::planes(std::string_view kind) const {
  const auto held = state_->lock();
  return state_->watched(jobs::planes_of(state_->engine, state_->games().recents, size(),
                                         jobs::plane_kind_named(kind)));
}

Array Boards::random_moves(std::uint64_t seed) const {
  const auto held = state_->lock();
  return state_->written_by<std::int64_t>([&](std::int64_t* moves) {
    return DrawMoves{state_->games(), state_->space, seed, moves};
  });
}

Array Boards::move_index(const std::vector<std::string>& ucis) const {
  state_->require_one_each("ucis", ucis.size());
  std::vector<MoveToken> tokens(size(), {.kind = MoveToken::kNull});
  for (std::size_t board = 0; board < size(); ++board) {
    if (ucis[board].empty()) continue;
    const std::optional<MoveToken> token = formats::token_of(ucis[board]);
    if (!token || token->kind == MoveToken::kNull) {
      throw BadArgument(
          fmt::format("ucis[{}] is {}, which is no move", board, formats::excerpt(ucis[board])));
    }
    tokens[board] = *token;
  }
  const auto held = state_->lock();
  const auto on_device = jobs::uploaded<MoveToken>(*state_->engine, tokens);
  Array indices = state_->written_by<std::int64_t>([&](std::int64_t* moves) {
    return NumberMoves{state_->games().recents, state_->space, on_device->as<MoveToken>(),
                       state_->family->faults->slot(), moves};
  });
  state_->throw_fault_unless_on_gpu();
  return indices;
}

void Boards::step(const ArrayView& move_index) {
  const auto held = state_->lock();
  const auto indices = state_->read_moves(move_index);
  const MoveLookup lookup{state_->space, state_->steps->as<Move>()};
  state_->run(PlayMoves{state_->games(), lookup, indices->as<std::int32_t>(),
                        state_->family->faults->slot(), state_->family->calls});
  state_->run(ProveDeaths{state_->games()});
  state_->throw_fault_unless_on_gpu();
}

void Boards::reset(const ArrayView& mask) {
  state_->require_one_each("mask", mask.size);
  if (size() > 0 && mask.type != ElementType::of<bool>() &&
      mask.type != ElementType::of<std::uint8_t>())
    throw BadArgument("mask must hold bool or uint8, not " + type_name(mask.type));
  const auto held = state_->lock();
  const auto chosen = state_->read(mask, {"mask", 0, UINT8_MAX, Fault::kNone});
  state_->run(ResetGames{state_->games(), chosen->as<std::int32_t>()});
  state_->run(ProveDeaths{state_->games()});
}

Boards Boards::take(const ArrayView& indices) const {
  require_whole_numbers("indices", indices);
  if (size() == 0 && indices.size > 0) throw BadArgument("there is no board to take");
  const auto held = state_->lock();
  auto taken = std::make_unique<State>(*state_);
  taken->size = checked_count(indices.size);
  const auto chosen = state_->read(
      indices, {"indices", 0, static_cast<std::int32_t>(size()) - 1, Fault::kNoSuchBoard});
  if (gpu() == kHost) taken->family = std::make_shared<State::Family>(taken->engine);
  taken->memory = taken->engine->allocate(taken->size * GameArrays::kBytesEach);
  taken->run(TakeGames{state_->games(), chosen->as<std::int32_t>(), taken->games()});
  return Boards(std::move(taken));
}

std::vector<std::string> Boards::fens() const {
  const auto held = state_->lock();
  std::vector<std::string> texts;
  texts.reserve(size());
  for (const Recent& recent : state_->recents_on_host())
    texts.push_back(formats::to_fen(recent.now));
  return texts;
}

std::vector<std::string> Boards::uci(const ArrayView& move_index) const {
  const auto held = state_->lock();
  std::vector<std::int32_t> indices(size());
  state_->engine->download(state_->read_moves(move_index)->data(),
                           std::as_writable_bytes(std::span(indices)));
  const std::vector<Recent> recents = state_->recents_on_host();
  const MoveLookup lookup{state_->space, steps_of(state_->space).data()};
  std::vector<std::string> names(size());
  for (std::uint32_t board = 0; board < size(); ++board) {
    if (indices[board] == kNoMove) continue;
    const Move move = lookup.find(recents[board].now, indices[board]);
    if (move == kNullMove) jobs::throw_fault({Fault::kIllegalIndex, board, indices[board]});
    names[board] = formats::to_uci(recents[board].now, move);
  }
  return names;
}

}  // namespace gridmate
