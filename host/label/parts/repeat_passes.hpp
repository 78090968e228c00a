#pragma once

// `unique_games` and `unique` across parts. For each, the ranks first read all parts, and leave a
// file of what each holds. The lead counts those, and leaves a file of the first rows
// in each part. The last pass keeps just these.

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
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
inline constexpr std::size_t kOccurrencesAtOnce = 1024;

inline std::string passes_folder(const LabelRequest& request) {
  return request.output.path + "/.gridmate-survey";
}

inline std::string passes_file(const LabelRequest& request, Pass pass, std::size_t part,
                               const char* kind) {
  return fmt::format("{}/{}-{}.{}", passes_folder(request),
                     pass == Pass::kGames ? "games" : "positions", part + 1, kind);
}

class OccurrenceFile {
 public:
  explicit OccurrenceFile(const std::string& path) : file_(path, O_RDONLY) {}

  /// Null at the end.
  const Occurrences* peek() {
    if (taken_ == block_.size()) {
      block_.resize(
          std::min<std::uint64_t>(kOccurrencesAtOnce, (size_ - offset_) / sizeof(Occurrences)));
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

  void find_firsts(KeyKind kind, std::span<const RowKey> keys, Firsts& firsts) override;

  /// After the last batch.
  void finish();

 private:
  // These give the occurrences of a row that an earlier pass has found to be the first of its kind.

  const Occurrences* meet_game(const RowKey& key);

  const Occurrences* meet_position(std::span<const RowKey> keys, std::size_t place);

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
  void settle(Pass pass, std::size_t part_count, const JobContext& context) const;

 private:
  const LabelRequest& request_;
};

}  // namespace gridmate::jobs
