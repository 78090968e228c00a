#include "host/perft/shards/merge.hpp"

#include "host/perft/figures.hpp"
#include "host/perft/job.hpp"
#include "host/perft/shards/stamp.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

using formats::parse_count_cell;

constexpr std::size_t kMergedAtOnce = 4096;

bool is_figure(std::string_view column) {
  return column == "unique" || std::ranges::count(kStatisticNames, column) > 0;
}

/// One row of the job, from those of its shards. They differ only in their figures.
class MergedRow {
 public:
  explicit MergedRow(SortedRows::Kept first) : first_(std::move(first)) { add(first_.row()); }

  /// A shard leaves a figure out if it overflows, or the record is bad.
  void add(const formats::TableRow& row) {
    const auto add_figure = [&](std::string_view column) {
      sums_[column] =
          saturating_add(sums_[column], parse_count_cell(row[column]).value_or(kOverflow));
    };
    for (const std::string_view column : kStatisticNames) add_figure(column);
    add_figure("unique");
    if (error_.empty()) error_ = row["error"];
  }

  std::optional<Count> number(std::string_view column) const {
    if (!is_figure(column)) return parse_count_cell(first_.row()[column]);
    const bool known =
        sums_.at(column) != kOverflow && (column == "unique" || sums_.at("nodes") != kOverflow);
    return known ? std::optional(sums_.at(column)) : std::nullopt;
  }

  std::string error() const {
    return error_.empty() && !number("nodes") ? as_cell({overflow_error()}) : error_;
  }

  bool is_mismatch() const { return number("expected") && number("expected") != number("nodes"); }

  void append_to(formats::Column& out, std::string_view column) const {
    if (out.type() == Type::kText) {
      const std::string text = column == "error" ? error() : std::string(first_.row()[column]);
      return text.empty() ? out.append_null() : out.append_text(text);
    }
    const std::optional<Count> value = number(out.type() == Type::kBool ? "expected" : column);
    if (!value) return out.append_null();
    if (out.type() == Type::kBool) return out.append_bool(!is_mismatch());
    if (out.type() == Type::kInt) return out.append_int(static_cast<std::int64_t>(*value));
    out.append_count(*value);
  }

 private:
  SortedRows::Kept first_;
  std::map<std::string_view, Count> sums_;
  std::string error_;
};

}  // namespace

std::optional<MergeSummary> merge_shards(const MergeRequest& request, const JobContext& context) {
  formats::Inputs inputs(request.inputs);
  const std::optional<ShardSet> set = read_shards(inputs, telling_first_few(context));
  if (!set) return std::nullopt;

  const formats::Schema& schema = set->schema;
  const auto writer = open_table_writer(request.output, schema);
  formats::Table table(schema);
  MergeSummary summary{.shards = set->shards};
  std::uint64_t errors = 0;
  std::uint64_t mismatches = 0;
  for (std::size_t next = 0; next < set->rows.size();) {
    const std::uint64_t number = ++summary.rows;
    MergedRow row(set->rows.at(next++));
    for (; next < set->rows.size() && set->rows.key(next).first == number; ++next)
      row.add(set->rows.at(next).row());
    for (std::size_t i = 0; i < schema.size(); ++i) row.append_to(table[i], schema[i].name);
    if (table.row_count() == kMergedAtOnce)
      writer->append(std::exchange(table, formats::Table(schema)));

    mismatches += row.is_mismatch() ? 1 : 0;
    if (const std::optional<Count> nodes = row.number("nodes")) {
      Count& sum = summary.nodes_by_depth[static_cast<int>(row.number("depth").value_or(0))];
      sum = saturating_add(sum, *nodes);
    } else {
      ++errors;
    }
  }
  writer->append(table);
  writer->finish();
  if (errors > 0) context.warn(system::counted(errors, "error row"));
  if (mismatches > 0) context.warn(system::counted(mismatches, "stated count") + " wrong");
  return summary;
}

}  // namespace gridmate::jobs
