#include "host/perft/audit/recounter.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/perft/audit/cut_check.hpp"
#include "host/perft/sorted_rows.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::size_t kRecountedAtOnce = std::size_t{1} << 14;

/// 0 if the cell has none.
std::uint64_t row_number(const formats::TableRow& row, std::string_view column) {
  const Count number = formats::parse_count_cell(row[column]).value_or(0);
  return number < UINT64_MAX ? number : 0;
}

std::string why_out_of_turn(const formats::TableRow& row, std::uint64_t before) {
  const std::uint64_t number = row_number(row, "row");
  if (number == 0) return "the row is cut off or damaged: it has no number";
  if (number == before)
    return fmt::format("doubled: row {}, counted by {}, is there twice", number, row["device"]);
  return fmt::format("missing: {} before this one, which is row {}",
                     system::counted(number - before - 1, "row"), number);
}

class ListAudit {
 public:
  ListAudit(const AuditRequest& request, const JobContext& context)
      : request_(request),
        context_(context),
        rows_(context.memory / kListShareIsOneIn),
        recounter_(job_, with_own_progress()) {
    job_.backend = request.backend;
  }

  AuditSummary run() {
    read();
    if (summary_.knows_whole) {
      check_numbering();
    } else {
      context_.warn(
          request_.input +
          " is a list of an older gridmate, which does not name its root: only its counts are "
          "checked, and not its multiplicities, nor that no row is missing or doubled");
    }
    CutCheck cut(context_);
    Sampler sampler(request_.sample);
    for (; next_ < rows_.size(); ++next_) {
      ListedSubtree subtree = read_subtree(rows_.at(next_).row());
      summary_.nodes =
          saturating_add(summary_.nodes, saturating_product(subtree.multiplicity, subtree.nodes));
      if (subtree.origin) {
        cut.take(subtree, *subtree.origin);
        if (next_ == 0)
          summary_.first_case = name_of_count(subtree.origin->root, subtree.origin->total_depth);
      }
      if (sampler.takes_next()) sample_.push_back(std::move(subtree));
      if (sample_.size() == kRecountedAtOnce) recount();
    }
    cut.finish();
    recount();
    summary_.cases = cut.cases();
    summary_.backend = recounter_.description();
    return summary_;
  }

 private:
  JobContext with_own_progress() const {
    JobContext of_sample = context_;
    of_sample.on_progress = [this](const Progress& progress) {
      const double rows = std::lerp(static_cast<double>(sample_begin_), static_cast<double>(next_),
                                    progress.share.value_or(0));
      context_.on_progress({rows / static_cast<double>(rows_.size()), progress.amount, "nodes"});
    };
    return of_sample;
  }

  void fail(Place place, std::string cause) const {
    context_.fail_check({.cause = std::move(cause), .place = std::move(place)});
  }

  /// Keeps the rows that can be read, in the order in which they were written.
  void read() {
    formats::Inputs inputs({request_.input});
    for_each_row(inputs, [&](const formats::TableRow& row) {
      context_.advance({0});
      for (const char* column : {"multiplicity", "depth", "nodes", "device"}) {
        if (row.has(column)) continue;
        throw Failure(Diagnostic{.cause = "there is no column " + std::string(column) +
                                          ", so this is no list of " + OptionName{"subtrees"} +
                                          "; `gridmate perft` checks a table of counts",
                                 .place = {row.place.source}});
      }
      for (const char* column : {"tree", "total_depth", "row", "rows"}) {
        if (row.has(column) || !row.has("root")) continue;
        throw Failure(Diagnostic{
            .cause = "there is no column " + std::string(column) + ", which goes with root",
            .place = {row.place.source}});
      }
      ++summary_.entries;
      summary_.knows_whole = summary_.knows_whole && row.has("root");
      if (summary_.share.empty()) summary_.share = row["share"];
      try {
        read_subtree(row);
      } catch (const Failure<>& damage) {
        return context_.fail_check(damage);
      }
      rows_.add({row_number(row, "row"), 0}, row);
    });
    if (summary_.entries == 0) throw Error(request_.input + " holds no subtree");
    rows_.sort();
  }

  /// This also finds a tree that is lost whole, and what a shard has lost.
  void check_numbering() const {
    std::uint64_t before = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::uint64_t number = rows_.key(i).first;
      if (number != before + 1) {
        const SortedRows::Kept kept = rows_.at(i);
        fail(kept.place, why_out_of_turn(kept.row(), before));
      }
      before = number;
    }
    if (before > 0 && row_number(rows_.at(rows_.size() - 1).row(), "rows") != before)
      fail({request_.input}, fmt::format("missing: the list is cut off after row {}", before));
  }

  void recount() {
    std::vector<PerftCase> cases;
    cases.reserve(sample_.size());
    for (const ListedSubtree& subtree : sample_)
      cases.push_back({.trees = {{subtree.position, subtree.depth}}});
    const Split split(cases, {}, context_);
    SubtreeTable subtree_table(split, job_, [&](const Tally& tally) {
      for (const Split::Run& run : split.runs(tally.subtrees))
        compare(sample_[run.tree->item - cases.data()], run.tree->item->nodes(), tally.device);
    });
    recounter_.count(split, subtree_table);
    summary_.recounted += sample_.size();
    sample_.clear();
    sample_begin_ = next_;
  }

  /// A list leaves out a count whose product with its multiplicity overflows.
  void compare(const ListedSubtree& subtree, Count nodes, const std::string& device) const {
    const bool is_left_out = subtree.nodes == kOverflow;
    if (subtree.nodes == (is_left_out ? saturating_product(nodes, subtree.multiplicity) : nodes))
      return;
    fail(subtree.place, fmt::format("{} is {} as listed by {}, {} on {}",
                                    name_of_count(subtree.position, subtree.depth),
                                    is_left_out ? "too large" : fmt::to_string(subtree.nodes),
                                    subtree.device, nodes, device));
  }

  const AuditRequest& request_;
  const JobContext& context_;
  PerftRequest job_;
  SortedRows rows_;
  Recounter recounter_;
  std::vector<ListedSubtree> sample_;
  std::size_t sample_begin_ = 0;  ///< the rows that it is taken from
  std::size_t next_ = 0;
  AuditSummary summary_;
};

}  // namespace

AuditSummary audit_list(const AuditRequest& request, const JobContext& context) {
  return ListAudit(request, context).run();
}

}  // namespace gridmate::jobs
