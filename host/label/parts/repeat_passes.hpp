#pragma once

// `unique_games` and `unique` across parts. For each, the ranks first read all parts, and leave a
// file of what each holds. The lead counts those, and leaves a file of the first rows
// in each part. The last pass keeps just these.

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <random>
#include <string>

#include "host/label/request.hpp"
#include "host/label/select/repeat_counter.hpp"
#include "host/label/select/repeats.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// The first only counts records: see count_records().
enum class Pass : std::uint8_t { kPlaces, kGames, kPositions, kRows };

/// A row's number has its part above these bits.
inline constexpr int kRowBits = 40;
inline constexpr std::size_t kSightingsAtOnce = 1024;

inline std::string passes_folder(const LabelRequest& request) {
  return request.output.path + "/.gridmate-survey";
}

inline std::string passes_file(const LabelRequest& request, Pass pass, std::size_t part,
                               const char* kind) {
  return fmt::format("{}/{}-{}.{}", passes_folder(request),
                     pass == Pass::kGames ? "games" : "positions", part + 1, kind);
}

/// Writes `occurrences` and those after it, up to the first of a later part. The file appears
/// whole, since a rank that was given up may wake and write it again while it is being read.
inline void write_entries(const std::string& path, std::size_t part,
                          std::optional<Occurrences>& occurrences,
                          const RepeatCounter::Next& next) {
  const system::DiskFile file(fmt::format("{}.{:08x}", path, std::random_device()()),
                              O_WRONLY | O_CREAT | O_EXCL);
  std::vector<Occurrences> block;
  do {
    block.clear();
    for (; occurrences && occurrences->row >> kRowBits == part && block.size() < kSightingsAtOnce;
         occurrences = next())
      block.push_back(*occurrences);
    file.append({reinterpret_cast<const char*>(block.data()), block.size() * sizeof(Occurrences)});
  } while (!block.empty());
  if (rename(file.path().c_str(), path.c_str()) != 0)
    system::throw_system_error("cannot write " + path);
}

class OccurrenceFile {
 public:
  explicit OccurrenceFile(const std::string& path) : file_(path, O_RDONLY) {}

  /// Null at the end.
  const Occurrences* peek() {
    if (taken_ == block_.size()) {
      block_.resize(
          std::min<std::uint64_t>(kSightingsAtOnce, (size_ - offset_) / sizeof(Occurrences)));
      file_.read_at(offset_, std::as_writable_bytes(std::span(block_)));
      offset_ += block_.size() * sizeof(Occurrences);
      taken_ = 0;
    }
    return block_.empty() ? nullptr : &block_[taken_];
  }

  const Occurrences* take() {
    const Occurrences* const occurrences = peek();
    taken_ += occurrences != nullptr;
    return occurrences;
  }

  const Occurrences* take_if_of(std::uint64_t row) {
    return peek() != nullptr && peek()->row == row ? take() : nullptr;
  }

 private:
  system::DiskFile file_;
  std::uint64_t size_ = file_.size();
  std::uint64_t offset_ = 0;
  std::vector<Occurrences> block_;
  std::size_t taken_ = 0;
};

/// A rank's side, for one pass over one part.
class PartRepeats final : public Repeats {
 public:
  PartRepeats(const LabelRequest& request, Pass pass, std::size_t part, std::size_t memory)
      : request_(request),
        pass_(pass),
        part_(part),
        games_(memory, request.scratch),
        positions_(memory, request.scratch) {
    if (request.unique_games && pass > Pass::kGames)
      first_games_.emplace(passes_file(request, Pass::kGames, part, "first"));
    if (request.counts_rows() && pass > Pass::kPositions)
      first_rows_.emplace(passes_file(request, Pass::kPositions, part, "first"));
  }

  bool only_looks() const override { return pass_ != Pass::kRows; }

  void find_firsts(KeyKind kind, std::span<const RowKey> keys, Firsts& firsts) override {
    for (std::size_t place = 0; place < keys.size(); ++place) {
      const Occurrences* const first =
          kind == KeyKind::kGame ? meet_game(keys[place]) : meet_position(keys, place);
      firsts.kept.push_back(first != nullptr);
      if (first != nullptr && kind == KeyKind::kPosition) firsts.counts.push_back(first->counts);
    }
  }

  /// After the last batch.
  void finish() {
    if (!only_looks()) return;
    const RepeatCounter::Next next = pass_ == Pass::kGames ? games_.finish() : positions_.finish();
    std::optional<Occurrences> first = next();
    write_entries(passes_file(request_, pass_, part_, "seen"), part_, first, next);
  }

 private:
  // These give the occurrences of a row that an earlier pass has found to be the first of its kind.

  const Occurrences* meet_game(const RowKey& key) {
    if (first_games_) return first_games_->take_if_of(game_++);
    Occurrences occurrences = lone_occurrences(game_++);
    if (!key.is_lone()) occurrences.board = key.board;
    games_.add(occurrences);
    return nullptr;
  }

  const Occurrences* meet_position(std::span<const RowKey> keys, std::size_t place) {
    if (first_rows_) return first_rows_->take_if_of(row_++);
    positions_.enter(keys, place, row_++);
    return nullptr;
  }

  const LabelRequest& request_;
  Pass pass_;
  std::size_t part_;
  std::uint64_t game_ = std::uint64_t{part_} << kRowBits;
  std::uint64_t row_ = game_;
  RepeatCounter games_;
  PositionRepeats positions_;
  std::optional<OccurrenceFile> first_games_;
  std::optional<OccurrenceFile> first_rows_;
};

/// The lead's side. Its files are in a folder among the parts, which goes when this does.
class RepeatPasses {
 public:
  explicit RepeatPasses(const LabelRequest& request) : request_(request) {
    std::error_code failure;
    std::filesystem::create_directory(passes_folder(request), failure);
    if (failure) throw Error("cannot make " + passes_folder(request) + ": " + failure.message());
  }

  RepeatPasses(const RepeatPasses&) = delete;
  RepeatPasses& operator=(const RepeatPasses&) = delete;

  ~RepeatPasses() {
    std::error_code left_for_the_next_run;
    std::filesystem::remove_all(passes_folder(request_), left_for_the_next_run);
  }

  /// When all parts have been through the pass.
  void settle(Pass pass, std::size_t part_count, const JobContext& context) const {
    RepeatCounter counter(MemoryShares(request_, context.memory).each_of_the_rest,
                          request_.scratch);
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

 private:
  const LabelRequest& request_;
};

}  // namespace gridmate::jobs
