#pragma once

// The saved work of a perft job. docs/cluster.md describes the format.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "host/formats/table.hpp"
#include "host/perft/tasks/subtree_table.hpp"
#include "host/store/journal.hpp"
#include "host/system/checksum.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs {

inline constexpr store::Journal::Format kFormat{kTaskJournal, "gridmate-perft-checkpoint",
                                                kSplitVersion};
inline constexpr std::string_view kDistrust = "distrust ";

template <class T>
std::uint64_t checksum_of(std::span<const T> values, std::uint64_t before) {
  static_assert(std::endian::native == std::endian::little);
  return system::checksum({reinterpret_cast<const char*>(values.data()), values.size_bytes()},
                          before);
}

/// The number of subtrees, and a fingerprint of all that their counts depend on.
inline std::string identity_of(const Split& split) {
  std::vector<std::uint64_t> shape;
  for (const Split::Tree& tree : split.trees())
    shape.insert(shape.end(), {static_cast<std::uint64_t>(tree.depth), tree.subtrees.end});
  std::uint64_t fingerprint = checksum_of<std::uint64_t>(shape, 0);
  const auto add_each = [&](auto Subtree::*field) {
    constexpr std::size_t kReadAtOnce = 1024;
    for (std::size_t first = 0; first < split.size(); first += kReadAtOnce) {
      for (const Subtree& subtree :
           split.read({first, std::min(first + kReadAtOnce, split.size())})) {
        fingerprint = checksum_of(std::span(&(subtree.*field), 1), fingerprint);
      }
    }
  };
  add_each(&Subtree::root);
  add_each(&Subtree::paths);
  if (std::ranges::any_of(split.trees(), &Split::Tree::is_sliced)) add_each(&Subtree::slice);
  return fmt::format("{} {:016x}", split.size(), fingerprint);
}

struct Line {
  std::uint64_t batch = 0;
  std::uint64_t subtrees = 0;
  std::string identity;
  Tally tally;
};

inline std::optional<Line> parse(const std::string& text) {
  std::istringstream words(text);
  Line line;
  std::string fingerprint;
  if (!(words >> line.batch >> line.subtrees >> fingerprint >> line.tally.subtrees.begin >>
        line.tally.subtrees.end >> line.tally.device)) {
    return std::nullopt;
  }
  line.identity = fmt::format("{} {}", line.subtrees, fingerprint);
  for (std::string word; words >> word;) {
    const std::optional<Count> figure = formats::parse_count(word);
    if (!figure) return std::nullopt;
    line.tally.figures.push_back(*figure);
  }
  return line;
}

class Checkpoint final : public TallySaver {
 public:
  struct Saved {
    std::uint64_t saved = 0;
    std::uint64_t subtrees = 0;  ///< of the batches that were begun
  };

  /// Refuses a folder that holds another job, or that is in use.
  Checkpoint(const std::string& folder, const store::Identity& identity, const JobContext& context)
      : journal_(folder, kFormat, context), job_(identity) {
    std::uint64_t damaged = 0;
    existed_ =
        journal_.resume(identity, [&](const auto& entry) { damaged += !take(entry, context); });
    if (damaged == 0) return;
    context.warn(
        fmt::format("the checkpoint in {} has damaged entries ({}); their work is done again",
                    folder, damaged));
  }

  /// Only reads it, whichever job it holds.
  Checkpoint(const std::string& folder, const JobContext& context)
      : journal_(folder, kFormat), existed_(true) {
    job_ = journal_.read([&](const store::Journal::Entry& entry) {
      if (!take(entry, context))
        context.warn({"damaged_entry", "it does not count", {path(), entry.line}});
    });
  }

  const std::string& path() const { return journal_.path(); }
  const store::Identity& job() const { return job_; }

  /// The rules that make the lists of this checkpoint, which an earlier release may have begun.
  SplitRules rules_for(SplitRules rules) const {
    rules.version = journal_.version();
    // Version 1 knew no slices, and is otherwise the same.
    if (rules.version == 1) rules.sliced = false;
    return rules;
  }

  /// Whether the work that was saved of the next batch, if any, is for this list.
  bool fits_next_batch(const Split& split) const {
    const auto batch = batches_.find(batch_ + 1);
    return batch == batches_.end() || batch->second.identity == identity_of(split);
  }

  /// Moves on to the next batch, and gives what was saved of it.
  std::vector<Tally> begin_batch(const Split& split) {
    identity_ = identity_of(split);
    const auto batch = batches_.find(++batch_);
    if (batch == batches_.end()) return {};
    if (batch->second.identity != identity_)
      journal_.refuse_as_another_job("its input has other positions or depths");
    std::vector<Tally> tallies;
    for (const Entry& entry : batch->second.entries) {
      std::optional<Line> line = parse(journal_.text_at(entry.offset).value_or(""));
      if (!line) continue;
      line->tally.saved_at = Place{path(), entry.line};
      tallies.push_back(std::move(line->tally));
    }
    return tallies;
  }

  void save(const Tally& tally) override {
    if (tally.saved_at || distrusted_.contains(tally.device)) return;
    journal_.append(fmt::format("{} {} {} {} {} {}", batch_, identity_, tally.subtrees.begin,
                                tally.subtrees.end, tally.device, fmt::join(tally.figures, " ")));
  }

  /// Voids what the device has saved, and will in this run, so that the next counts it again.
  void distrust(const std::string& device) override {
    if (distrusted_.insert(device).second) void_entries(device);
  }

  /// Voids what the device has saved so far. What it counts from now on is saved.
  void disown(const std::string& device) override {
    if (disowned_.insert(device).second) void_entries(device);
  }

  /// Call it often. It waits for the disk about once a second.
  void sync_now_and_then() {
    if (since_sync_.seconds() < 1) return;
    journal_.sync();
    since_sync_ = {};
  }

  /// What earlier runs had done, if there were any.
  std::optional<Saved> resumed() const {
    if (!existed_) return std::nullopt;
    Saved progress;
    for (const auto& [number, batch] : batches_) {
      std::uint64_t saved = 0;
      for (const Entry& entry : batch.entries) saved += entry.subtrees;
      progress.saved += std::min(saved, batch.subtrees);
      progress.subtrees += batch.subtrees;
    }
    return progress;
  }

  bool has_later_batches() const { return batches_.upper_bound(batch_) != batches_.end(); }

  /// Throws if work was saved for batches that have not come.
  void finish() {
    if (has_later_batches()) journal_.refuse_as_another_job("its input is longer");
    journal_.sync();
  }

 private:
  struct Entry {
    std::uint64_t offset = 0;
    std::uint64_t line = 0;
    std::uint64_t subtrees = 0;
    std::string device;
  };

  struct Batch {
    std::string identity;
    std::uint64_t subtrees = 0;
    std::vector<Entry> entries;
  };

  /// Returns false if the entry is damaged.
  bool take(const store::Journal::Entry& entry, const JobContext& context) {
    if (entry.text && entry.text->starts_with(kDistrust)) {
      const std::string device = entry.text->substr(kDistrust.size());
      if (forget(device))
        context.warn(device + " failed " + OptionName{"verify"} +
                     "; what it had saved does not count");
      return true;
    }
    const std::optional<Line> line = parse(entry.text.value_or(""));
    if (!line) return false;
    Batch& batch =
        batches_.try_emplace(line->batch, Batch{line->identity, line->subtrees}).first->second;
    if (batch.identity != line->identity)
      journal_.refuse_as_another_job("it holds the work of two");
    batch.entries.push_back(
        {entry.offset, entry.line, line->tally.subtrees.size(), line->tally.device});
    return true;
  }

  void void_entries(const std::string& device) {
    forget(device);
    journal_.append(std::string(kDistrust) + device);
    journal_.sync();
  }

  bool forget(std::string_view device) {
    std::size_t entries = 0;
    for (auto& [number, batch] : batches_)
      entries +=
          std::erase_if(batch.entries, [&](const Entry& entry) { return entry.device == device; });
    return entries > 0;
  }

  store::Journal journal_;
  store::Identity job_;
  bool existed_ = false;
  std::map<std::uint64_t, Batch> batches_;
  std::set<std::string> distrusted_;
  std::set<std::string> disowned_;
  std::uint64_t batch_ = 0;  ///< from 1
  std::string identity_;     ///< of that batch
  system::Stopwatch since_sync_;
};

}  // namespace gridmate::jobs
