#include "host/label/select/census.hpp"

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
  return std::clamp<std::size_t>(memory / 4 * 3 / (sizeof(Sighting) + 4 * sizeof(std::uint32_t)),
                                 kFirstSlots / 4, kMostEntries);
}

/// What is held of one run, for writing or for reading.
std::size_t run_bytes(std::size_t memory) {
  return std::clamp<std::size_t>(memory / 16 / kRuns, 16 * sizeof(Sighting),
                                 std::size_t{256} << 10);
}

}  // namespace

Census::Census(std::size_t memory, std::string scratch, int level)
    : memory_(memory), scratch_(std::move(scratch)), level_(level), slots_(kFirstSlots) {}

std::pair<Sighting*, bool> Census::meet(const Sighting& first) {
  if (2 * entries_.size() >= slots_.size()) grow();
  std::uint32_t& slot = slot_of(first);
  if (slot != 0) return {&entries_[slot - 1], false};
  entries_.push_back(first);
  slot = static_cast<std::uint32_t>(entries_.size());
  return {&entries_.back(), true};
}

/// The slot that holds a position, or the empty one where it belongs.
std::uint32_t& Census::slot_of(const Sighting& sighting) {
  for (std::size_t place = hash(sighting.board);; ++place) {
    std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
    if (slot == 0) return slot;
    const Sighting& entry = entries_[slot - 1];
    if (entry.board == sighting.board && entry.black_to_move == sighting.black_to_move) return slot;
  }
}

void Census::grow() {
  slots_ = std::vector<std::uint32_t>();
  slots_.resize(std::bit_ceil(2 * entries_.size() + 1));
  std::uint32_t number = 0;
  for (const Sighting& entry : entries_) slot_of(entry) = ++number;
}

void Census::make_room() {
  if (entries_.size() >= most_entries(memory_)) empty_table();
}

void Census::add(const Sighting& sighting) {
  make_room();
  if (const auto [entry, is_new] = meet(sighting); !is_new)
    std::ranges::transform(entry->counts, sighting.counts, entry->counts.begin(), std::plus());
}

void Census::empty_table() {
  while (runs_.size() < kRuns) runs_.emplace_back(run_bytes(memory_), scratch_);
  for (const Sighting& entry : entries_)
    runs_[scrambled(hash(entry.board) + level_) % kRuns].append({&entry, 1});
  entries_.clear();
  std::ranges::fill(slots_, 0);
}

Census::Next Census::reader_of(const Run& run) const {
  return [&run, step = run_bytes(memory_) / sizeof(Sighting), block = std::vector<Sighting>(),
          taken = std::size_t{0}]() mutable -> std::optional<Sighting> {
    if (taken == run.size()) return std::nullopt;
    if (taken % step == 0) block = run.read(taken, std::min(taken + step, run.size()));
    return block[taken++ % step];
  };
}

Census::Next Census::finish(const JobContext& context) {
  if (runs_.empty()) {
    return [entry = entries_.begin(), end = entries_.end()]() mutable {
      return entry == end ? std::nullopt : std::optional(*entry++);
    };
  }
  empty_table();
  entries_.shrink_to_fit();
  slots_ = std::vector<std::uint32_t>();
  for (Run& run : runs_) {
    context.throw_if_stopped();
    Census part(memory_, scratch_, level_ + 1);
    for (const Next next = reader_of(run); const std::optional<Sighting> sighting = next();)
      part.add(*sighting);
    run = Run(run_bytes(memory_), scratch_);
    for (const Next next = part.finish(context); const std::optional<Sighting> sighting = next();)
      run.append({&*sighting, 1});
  }
  return merge_runs();
}

Census::Next Census::merge_runs() {
  using Head = std::pair<std::uint64_t, std::size_t>;  // a row, and the run that has it
  std::vector<Next> readers;
  std::vector<Sighting> firsts(kRuns);
  std::vector<Head> heap;
  readers.reserve(kRuns);
  for (const Run& run : runs_) readers.push_back(reader_of(run));
  return [readers, firsts, heap, unread = kRuns,
          last = std::size_t{0}]() mutable -> std::optional<Sighting> {
    // At first from every run, and later from the one that gave the last.
    for (; unread > 0; --unread, ++last) {
      const std::optional<Sighting> next = readers[last]();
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

}  // namespace gridmate::jobs
