#include "host/label/parts/repeat_passes.hpp"

#include <random>

namespace gridmate::jobs {
namespace {

/// Writes `occurrences` and those after it, up to the first of a later part. The file appears
/// whole, since a rank that was given up may wake and write it again while it is being read.
void write_entries(const std::string& path, std::size_t part,
                   std::optional<Occurrences>& occurrences, const RepeatCounter::Next& next) {
  const system::DiskFile file(fmt::format("{}.{:08x}", path, std::random_device()()),
                              O_WRONLY | O_CREAT | O_EXCL);
  std::vector<Occurrences> block;
  do {
    block.clear();
    for (; occurrences && occurrences->row >> kRowBits == part && block.size() < kOccurrencesAtOnce;
         occurrences = next())
      block.push_back(*occurrences);
    file.append({reinterpret_cast<const char*>(block.data()), block.size() * sizeof(Occurrences)});
  } while (!block.empty());
  if (rename(file.path().c_str(), path.c_str()) != 0)
    system::throw_system_error("cannot write " + path);
}

}  // namespace

void PartRepeats::find_firsts(KeyKind kind, std::span<const RowKey> keys, Firsts& firsts) {
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const Occurrences* const first =
        kind == KeyKind::kGame ? meet_game(keys[place]) : meet_position(keys, place);
    firsts.kept.push_back(first != nullptr);
    if (first != nullptr && kind == KeyKind::kPosition) firsts.counts.push_back(first->counts);
  }
}

void PartRepeats::finish() {
  if (!only_looks()) return;
  const RepeatCounter::Next next = pass_ == Pass::kGames ? games_.finish() : positions_.finish();
  std::optional<Occurrences> first = next();
  write_entries(passes_file(request_, pass_, part_, "seen"), part_, first, next);
}

const Occurrences* PartRepeats::meet_game(const RowKey& key) {
  if (first_games_) return first_games_->take_if_of(game_++);
  Occurrences occurrences = lone_occurrences(game_++);
  if (!key.is_lone()) occurrences.board = key.board;
  games_.add(occurrences);
  return nullptr;
}

const Occurrences* PartRepeats::meet_position(std::span<const RowKey> keys, std::size_t place) {
  if (first_rows_) return first_rows_->take_if_of(row_++);
  positions_.enter(keys, place, row_++);
  return nullptr;
}

void RepeatPasses::settle(Pass pass, std::size_t part_count, const JobContext& context) const {
  RepeatCounter counter(MemoryShares(request_, context.memory).each_of_the_rest, request_.scratch);
  for (std::size_t part = 0; part < part_count; ++part) {
    const std::string path = passes_file(request_, pass, part, "seen");
    for (OccurrenceFile seen(path); const Occurrences* occurrences = seen.take();)
      counter.add(*occurrences);
    unlink(path.c_str());
    context.advance({});
  }
  const RepeatCounter::Next next = counter.finish(context);
  std::optional<Occurrences> first = next();
  for (std::size_t part = 0; part < part_count; ++part) {
    write_entries(passes_file(request_, pass, part, "first"), part, first, next);
    context.advance({});
  }
}

}  // namespace gridmate::jobs
