#pragma once

// What a checkpoint says of its job: enough to make its lists of subtrees without its command.

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <optional>
#include <sstream>

#include "host/formats/notation/fen.hpp"
#include "host/perft/case.hpp"
#include "host/perft/case_reader.hpp"
#include "host/store/journal.hpp"

namespace gridmate::jobs {

inline constexpr store::Journal::Format kCasesFormat{kCaseJournal, "gridmate-perft-cases", 1};

/// From "DEPTH FEN".
inline std::optional<PerftCase> parse_case(const std::string& text, const PerftRequest& request) {
  std::istringstream words(text);
  int depth = 0;
  std::string fen;
  if (!std::getline(words >> depth, fen) || depth < 0 || depth > kMaxPerftDepth)
    return std::nullopt;
  const formats::ParsedFen parsed = formats::parse_fen(fen);
  if (!parsed.errors.empty()) return std::nullopt;
  return PerftCase{.position = parsed.position,
                   .depth = depth,
                   .trees = trees_of(parsed.position, depth, request)};
}

inline store::Identity identity_of(const PerftCase& first, const PerftRequest& request) {
  store::Identity identity = {
      {"first position", first.position ? formats::to_fen(*first.position) : "bad"},
      {"first depth", first.depth ? std::to_string(*first.depth) : "none"}};
  identity.insert(identity.end(), request.saved.traits.begin(), request.saved.traits.end());
  return identity;
}

/// The cases of one batch that have trees, and that this shard counts.
struct SavedBatch {
  bool one_position = false;  ///< of the whole job
  std::vector<PerftCase> cases;
};

/// The batch of a job that is no more than the first position and depth of its identity.
inline SavedBatch first_case_of(const store::Identity& identity, const PerftRequest& request) {
  SavedBatch batch{.one_position = true};
  const std::string text =
      value_of(identity, "first depth") + ' ' + value_of(identity, "first position");
  if (auto item = parse_case(text, request)) batch.cases.push_back(std::move(*item));
  return batch;
}

/// A file beside the journal, with a line for each batch that has been begun. A run never relies on
/// it, and writes what it lacks.
class CaseLog {
 public:
  CaseLog(const std::string& folder, const JobContext& context)
      : journal_(folder, kCasesFormat, context) {
    journal_.resume({}, std::bind_front(&CaseLog::take, this));
  }

  /// Only reads it.
  explicit CaseLog(const std::string& folder) : journal_(folder, kCasesFormat) {
    journal_.read(std::bind_front(&CaseLog::take, this));
  }

  static bool is_begun_in(const std::string& folder) {
    std::error_code absent;
    return exists(std::filesystem::path(folder) / kCasesFormat.file_name, absent) &&
           CaseLog(folder).next_line();
  }

  void begin_batch(std::span<const PerftCase> cases, bool one_position) {
    std::string text = fmt::format("{} {}", batch_ + 1, one_position ? "position" : "suite");
    for (const PerftCase& item : cases) {
      if (item.position && !item.trees.empty())
        text += fmt::format(";{} {}", item.depth.value_or(0), formats::to_fen(*item.position));
    }
    if (next_line() != text) {
      journal_.append(text);
      journal_.sync();
      last_batch_.reset();
    }
    ++batch_;
  }

  void finish() {
    if (!at_end()) journal_.append(fmt::format("{} end", batch_));
    journal_.sync();
  }

  /// Nothing after the last, or where one is damaged.
  std::optional<SavedBatch> next_batch(const PerftRequest& request) {
    std::istringstream parts(next_line().value_or(""));
    std::string part;
    if (!std::getline(parts, part, ';')) return std::nullopt;
    SavedBatch batch{.one_position = part.ends_with("position")};
    while (std::getline(parts, part, ';')) {
      std::optional<PerftCase> item = parse_case(part, request);
      if (!item) return std::nullopt;
      batch.cases.push_back(std::move(*item));
    }
    ++batch_;
    return batch;
  }

  /// Whether the job has no batches but those that have been given.
  bool at_end() const { return last_batch_ == batch_; }

 private:
  void take(const store::Journal::Entry& entry) {
    std::istringstream words(entry.text.value_or(""));
    std::uint64_t batch = 0;
    std::string kind;
    if (!(words >> batch >> kind)) return;
    if (kind == "end") {
      last_batch_ = batch;
      offsets_.erase(offsets_.upper_bound(batch), offsets_.end());
    } else {
      last_batch_.reset();
      offsets_[batch] = entry.offset;
    }
  }

  std::optional<std::string> next_line() {
    const auto offset = offsets_.find(batch_ + 1);
    return offset == offsets_.end() ? std::nullopt : journal_.text_at(offset->second);
  }

  store::Journal journal_;
  std::map<std::uint64_t, std::uint64_t> offsets_;  ///< of each batch's latest line
  std::optional<std::uint64_t> last_batch_;
  std::uint64_t batch_ = 0;  ///< from 1
};

}  // namespace gridmate::jobs
