#include "host/label/select/repeat_counter.hpp"
#include <algorithm>
#include <bit>
#include <memory>
#include "core/rows/rules.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::size_t kFirstSlots = 1024;
constexpr std::size_t kRuns = 32;
constexpr std::size_t kMostEntries = std::size_t{1} << 29;

/// The table takes three quarters of the memory, with up to four slots for each entry.
std::size_t most_entries(std::size_t memory) {
  return std::clamp<std::size_t>(memory / 4 * 3 / (sizeof(Occurrences) + 4 * sizeof(std::uint64_t)),
                                 kFirstSlots / 4, kMostEntries);
}

/// What is held of one run, for writing or for reading.
std::size_t run_bytes(std::size_t memory) {
  return std::clamp<std::size_t>(memory / 16 / kRuns, 16 * sizeof(Occurrences),
                                 std::size_t{256} << 10);
}

}  // namespace

RepeatCounter::RepeatCounter(std::size_t memory, std::string scratch, int level)
    : memory_(memory), scratch_(std::move(scratch)), level_(level), slots_(kFirstSlots) {}

std::pair<Occurrences*, bool> RepeatCounter::meet(const Occurrences& first) {
  if (2 * entries_.size() >= slots_.size()) grow();
  std::uint32_t& slot = slot_of(first).number;
  if (slot != 0) return {&entries_[slot - 1], false};
  entries_.push_back(first);
  slot = static_cast<std::uint32_t>(entries_.size());
  return {&entries_.back(), true};
}

/// The slot that holds a position, or the empty one where it belongs.
RepeatCounter::Slot& RepeatCounter::slot_of(const Occurrences& occurrences) {
  const std::uint64_t hashed = hash_of(occurrences);
  for (std::size_t place = hashed;; ++place) {
    Slot& slot = slots_[place = likely_place(place, hashed)];
    slot.check = static_cast<std::uint32_t>(hashed >> 32);
    if (slot.number == 0) return slot;
    const Occurrences& entry = entries_[slot.number - 1];
    if (entry.board == occurrences.board && entry.black_to_move == occurrences.black_to_move &&
        entry.move == occurrences.move)
      return slot;
  }
}

void RepeatCounter::grow() {
  slots_ = std::vector<Slot>();
  slots_.resize(std::bit_ceil(2 * entries_.size() + 1));
  std::uint32_t number = 0;
  for (const Occurrences& entry : entries_) slot_of(entry).number = ++number;
}

void RepeatCounter::make_room() {
  if (entries_.size() >= most_entries(memory_)) empty_table();
}

void RepeatCounter::add(const Occurrences& occurrences) {
  make_room();
  if (const auto [entry, is_new] = meet(occurrences); !is_new)
    std::ranges::transform(entry->counts, occurrences.counts, entry->counts.begin(), std::plus());
}

void RepeatCounter::empty_table() {
  while (runs_.size() < kRuns) runs_.emplace_back(run_bytes(memory_), scratch_);
  for (const Occurrences& entry : entries_)
    runs_[scrambled(hash_of(entry) + level_) % kRuns].append({&entry, 1});
  entries_.clear();
  std::ranges::fill(slots_, Slot{});
}

RepeatCounter::Next RepeatCounter::reader_of(const Run& run) const {
  return [&run, step = run_bytes(memory_) / sizeof(Occurrences), block = std::vector<Occurrences>(),
          taken = std::size_t{0}]() mutable -> std::optional<Occurrences> {
    if (taken == run.size()) return std::nullopt;
    if (taken % step == 0) block = run.read(taken, std::min(taken + step, run.size()));
    return block[taken++ % step];
  };
}

RepeatCounter::Next RepeatCounter::finish(const JobContext& context) {
  if (runs_.empty()) {
    return [entry = entries_.begin(), end = entries_.end()]() mutable {
      return entry == end ? std::nullopt : std::optional(*entry++);
    };
  }
  empty_table();
  entries_.shrink_to_fit();
  slots_ = std::vector<Slot>();
  for (Run& run : runs_) {
    context.throw_if_stopped();
    RepeatCounter part(memory_, scratch_, level_ + 1);
    for (const Next next = reader_of(run); const std::optional<Occurrences> occurrences = next();)
      part.add(*occurrences);
    run = Run(run_bytes(memory_), scratch_);
    for (const Next next = part.finish(context);
         const std::optional<Occurrences> occurrences = next();)
      run.append({&*occurrences, 1});
  }
  return merge_runs();
}

RepeatCounter::Next RepeatCounter::merge_runs() {
  using Head = std::pair<std::uint64_t, std::size_t>;  // a row, and the run that has it
  std::vector<Next> readers;
  std::vector<Occurrences> firsts(kRuns);
  std::vector<Head> heap;
  readers.reserve(kRuns);
  for (const Run& run : runs_) readers.push_back(reader_of(run));
  return [readers, firsts, heap, unread = kRuns,
          last = std::size_t{0}]() mutable -> std::optional<Occurrences> {
    // At first from every run, and later from the one that gave the last.
    for (; unread > 0; --unread, ++last) {
      const std::optional<Occurrences> next = readers[last]();
      if (!next) continue;
      firsts[last] = *next;
      heap.emplace_back(std::uint64_t{next->row}, last);
      std::ranges::push_heap(heap, std::greater());
    }
    if (heap.empty()) return std::nullopt;
    std::ranges::pop_heap(heap, std::greater());
    last = heap.back().second;
    heap.pop_back();
    unread = 1;
    return firsts[last];
  };
}

bool PositionRepeats::enter(std::span<const RowKey> keys, std::size_t place, std::uint64_t row) {
  constexpr std::size_t kLookAhead = 8;
  if (place + 2 * kLookAhead < keys.size()) {
    counter_.fetch_slot(hash_of(keys[place + 2 * kLookAhead]));
    counter_.fetch_entry(hash_of(keys[place + kLookAhead]));
  }
  const RowKey& key = keys[place];
  if (place == 0 || keys[place - 1].record != key.record) {
    counter_.make_room();
    met_in_game_.clear();
  }
  if (key.move == RowKey::kNoMove) return false;
  Occurrences first = lone_occurrences(row);
  if (key.is_lone()) return counter_.meet(first).second;
  first.board = key.board;
  first.black_to_move = key.black_to_move;
  first.move = key.move;
  const auto [entry, is_new] = counter_.meet(first);
  ++entry->counts[0];
  if (key.result == 0) return is_new;

  // A game counts once, though it may come back to a position until the next capture or pawn move.
  const auto since =
      met_in_game_.end() - std::min<std::ptrdiff_t>(std::ssize(met_in_game_), key.halfmove_clock);
  if (is_new || std::find(since, met_in_game_.end(), entry) == met_in_game_.end())
    ++entry->counts[key.result];
  met_in_game_.push_back(entry);
  return is_new;
}

}  // namespace gridmate::jobs
