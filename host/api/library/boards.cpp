// Array and Boards of gridmate.hpp.

#include "host/api/library/batch_stream.hpp"
#include "host/boards/board_batch.hpp"

namespace gridmate {

struct Array::Contents : jobs::DeviceArray {};
struct Boards::State : jobs::BoardBatch {};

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

std::unique_ptr<Boards::State> state_of(jobs::BoardBatch boards) {
  return std::make_unique<Boards::State>(Boards::State{std::move(boards)});
}

std::unique_ptr<Boards::State> start_boards(std::span<const Position> starts, std::size_t count,
                                            const BoardsOptions& options) {
  if (options.threads < 0) throw BadArgument("threads cannot be negative");
  const MoveSpace space = jobs::move_space_named(options.move_space);
  return state_of(
      {open_board_engine(gpu_named(options.device), options.threads), space, starts, count});
}

}  // namespace

Boards::Boards(std::size_t count, const BoardsOptions& options)
    : state_(start_boards(std::array{start_position(options.chess960)}, count, options)) {}

Boards::Boards(std::vector<std::string> fens, const BoardsOptions& options) {
  const std::vector<Position> starts = api::read_positions(
      *api::fens_of(std::move(fens)), options.chess960, {.on_warning = options.on_warning});
  state_ = start_boards(starts, starts.size(), options);
}

Boards::Boards(std::unique_ptr<State> state) : state_(std::move(state)) {}
Boards::Boards(Boards&& other) noexcept = default;
Boards& Boards::operator=(Boards&& other) noexcept = default;
Boards::~Boards() = default;

std::size_t Boards::size() const { return state_->size(); }
int Boards::gpu() const { return state_->gpu(); }

Array Boards::legal_mask() const { return api::published(state_->legal_mask()); }
Array Boards::ended() const { return api::published(state_->ended()); }
Array Boards::outcome() const { return api::published(state_->outcome()); }
Array Boards::result() const { return api::published(state_->result()); }

Array Boards::planes(std::string_view kind) const {
  return api::published(state_->planes(jobs::plane_kind_named(kind)));
}

Array Boards::random_moves(std::uint64_t seed) const {
  return api::published(state_->random_moves(seed));
}

Array Boards::move_index(const std::vector<std::string>& ucis) const {
  return api::published(state_->move_index(ucis));
}

void Boards::step(const ArrayView& move_index) { state_->step(move_index); }
void Boards::reset(const ArrayView& mask) { state_->reset(mask); }

Boards Boards::take(const ArrayView& indices) const {
  return Boards(state_of(state_->take(indices)));
}

std::vector<std::string> Boards::fens() const { return state_->fens(); }

std::vector<std::string> Boards::uci(const ArrayView& move_index) const {
  return state_->uci(move_index);
}

}  // namespace gridmate
