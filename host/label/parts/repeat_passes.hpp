#pragma once

// `unique_games` and `unique` across parts. For each, the ranks first read all parts, and leave a
// file of what each holds. The lead counts those, and leaves a file of the first rows
// in each part. The last pass keeps just these.

#include <cstdint>
#include <memory>
#include <string>

#include "host/label/request.hpp"
#include "host/label/select/repeats.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// The first only counts records: see count_records().
enum class Pass : std::uint8_t { kPlaces, kGames, kPositions, kRows };

/// The lead's side. Its files are in a folder among the parts, which goes when this does.
class RepeatPasses {
 public:
  explicit RepeatPasses(const LabelRequest& request);
  RepeatPasses(const RepeatPasses&) = delete;
  RepeatPasses& operator=(const RepeatPasses&) = delete;
  ~RepeatPasses();

  /// When all parts have been through the pass.
  void settle(Pass pass, std::size_t part_count, const JobContext& context) const;

 private:
  const LabelRequest& request_;
};

/// A rank's side, for one pass over one part.
class PartRepeats : public Repeats {
 public:
  /// After the last batch.
  virtual void finish() = 0;
};

std::unique_ptr<PartRepeats> make_part_repeats(const LabelRequest& request, Pass pass,
                                               std::size_t part, std::size_t memory);

}  // namespace gridmate::jobs
