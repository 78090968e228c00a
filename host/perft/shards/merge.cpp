
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "host/formats/text.hpp"
#include "host/perft/case.hpp"
#include "host/perft/job.hpp"
#include "host/perft/rows.hpp"
#include "host/perft/shards/stamp.hpp"
#include "host/perft/sorted_rows.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

using formats::parse_count_cell;
using formats::TableRow;

/// What a row says of its shard.
struct ReadStamp {
  std::string job;
  std::uint64_t shard = 0;
  std::uint64_t shards = 0;
  std::uint64_t row = 0;
  std::uint64_t rows = 0;  ///< 0 if it does not say
  Place place;
};

ReadStamp read_stamp(const TableRow& row) {
  return {std::string(row["job"]), number_in(row, "shard"), number_in(row, "shards"),
          number_in(row, "row"),   number_in(row, "rows"),  row.place};
}

/// Empty if there is none. The check is a row's last cell, so a cut anywhere shows there.
std::string_view damaged_column(const ReadStamp& stamp, const TableRow& row) {
  constexpr std::size_t kCheckLength = 17;
  if (row["check"].size() != kCheckLength) return "check";
  if (stamp.row == 0) return "row";
  if (stamp.shard == 0) return "shard";
  return stamp.shard > stamp.shards ? "shards" : "";
}

std::string text_of(const Place& place) { return fmt::format("{}:{}", place.source, place.line); }

/// The numbers up to `last` that are not present, as in "2, 5 to 9".
std::string absent_numbers(const std::map<std::uint64_t, std::uint64_t>& present,
                           std::uint64_t last) {
  std::vector<std::string> gaps;
  std::uint64_t next = 1;
  const auto skip_to = [&](std::uint64_t number) {
    if (number == next + 1) gaps.push_back(std::to_string(next));
    if (number > next + 1) gaps.push_back(fmt::format("{} to {}", next, number - 1));
    next = number + 1;
  };
  for (const auto& entry : present) skip_to(entry.first);
  skip_to(last + 1);
  return fmt::to_string(fmt::join(gaps, ", "));
}

/// The rows of all shards of one job.
class ShardSet {
 public:
  explicit ShardSet(JobContext context) : rows(context.memory / 2), context_(std::move(context)) {}

  std::uint64_t shards() const { return first_.shards; }

  /// Throws for a row that no shard has written.
  void take(const TableRow& row) {
    for (const std::string_view column : kStampColumns) {
      if (row.has(column)) continue;
      throw Failure(
          Diagnostic{.cause = "there is no column " + std::string(column) +
                              ", so nothing tells which job this is of: it was written without " +
                              OptionName{"shard"} + ", or before shards named their job",
                     .place = {row.place.source}});
    }
    const ReadStamp stamp = read_stamp(row);
    if (const std::string_view column = damaged_column(stamp, row); !column.empty()) {
      return fail(row.place, fmt::format("the row is cut off or damaged: its {} is {}", column,
                                         formats::excerpt(row[column])));
    }
    if (first_.job.empty()) begin(stamp, row);
    if (end_.rows == 0 && stamp.job == first_.job) end_ = stamp;
    if (const std::optional<std::string> reason = why_foreign(stamp, row)) {
      if (foreign_.insert(row.place.source).second) fail(row.place, "of another job: " + *reason);
      return;
    }
    rows.add({stamp.row, stamp.shard}, row);
  }

  /// Whether the rows are whole, unchanged and of one job; else failed checks say why. Each step
  /// relies on those before, and would only repeat what they have found.
  bool finish() {
    if (!failed_ && rows.size() == 0) throw Error("the input holds no row of a shard");
    rows.sort();
    if (!failed_) find_doubled();
    if (!failed_) find_missing();
    if (!failed_) find_changed();
    return !failed_;
  }

  formats::Schema schema;  ///< the columns that the job has without shards
  SortedRows rows;         ///< by their row in the job, and then their shard

 private:
  void fail(Place place, std::string cause) {
    failed_ = true;
    context_.fail_check(std::move(place), std::move(cause));
  }

  void begin(const ReadStamp& stamp, const TableRow& row) {
    first_ = stamp;
    const formats::Schema widest =
        PerftRows({.divide = true, .statistics = true, .unique = true}, true).schema();
    std::ranges::copy_if(widest, std::back_inserter(schema),
                         [&](const formats::Field& field) { return row.has(field.name); });
    for (const std::string& name : row.names) {
      const auto is_named = [&](std::string_view other) {
        return equal_ignoring_case(name, other);
      };
      if (name.starts_with(kPerftTagPrefix)) {
        schema.push_back({name, Type::kText});
      } else if (!name.empty() && std::ranges::none_of(widest, is_named, &formats::Field::name) &&
                 std::ranges::none_of(kStampColumns, is_named)) {
        context_.warn(
            {.cause = "the column " + formats::excerpt(name) + " is not perft's, and is left out",
             .place = {row.place.source}});
      }
    }
  }

  std::optional<std::string> why_foreign(const ReadStamp& stamp, const TableRow& row) const {
    if (stamp.job != first_.job)
      return "its positions, depths, options or version of gridmate are not those of " +
             text_of(first_.place);
    if (stamp.shards != first_.shards)
      return fmt::format("it is one of {} shards, and {} one of {}", stamp.shards,
                         text_of(first_.place), first_.shards);
    if (stamp.rows != 0 && stamp.rows != end_.rows)
      return fmt::format("its input makes {} rows, and that of {} makes {}", stamp.rows,
                         text_of(end_.place), end_.rows);
    for (const formats::Field& column : schema) {
      if (!row.has(column.name))
        return "it lacks the column " + column.name + " of " + text_of(first_.place);
    }
    return std::nullopt;
  }

  void find_doubled() {
    std::set<std::uint64_t> told;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const auto [row, shard] = rows.key(i);
      const bool again =
          adds_up(first_.job) ? rows.key(i - 1) == rows.key(i) : rows.key(i - 1).first == row;
      if (!again || !told.insert(shard).second) continue;
      fail(rows.at(i).place, fmt::format("shard {} of {} is there twice: this row is also at {}",
                                         shard, shards(), text_of(rows.at(i - 1).place)));
    }
  }

  /// A shard of a suite may have no rows, so it is the rows that must be whole.
  void find_missing() {
    const std::uint64_t last = std::max(end_.rows, rows.key(rows.size() - 1).first);
    const bool summed = adds_up(first_.job);
    if (end_.rows == last && rows.size() == Count{last} * (summed ? shards() : 1)) return;

    std::map<std::uint64_t, std::uint64_t> rows_of_shard;
    for (std::size_t i = 0; i < rows.size(); ++i) ++rows_of_shard[rows.key(i).second];
    if (rows_of_shard.size() < shards()) {
      fail({}, fmt::format("missing: no file has a row of shard {} of {}",
                           absent_numbers(rows_of_shard, shards()), shards()));
    }
    if (end_.rows != last) return fail({}, "missing: no file reaches the end of the job");
    if (!summed) {
      std::size_t whole = 0;
      while (whole < rows.size() && rows.key(whole).first == whole + 1) ++whole;
      return fail({}, fmt::format("missing: {} of the job's {}, first row {}",
                                  system::with_commas(last - rows.size()),
                                  system::counted(last, "row"), whole + 1));
    }
    for (const auto& [shard, count] : rows_of_shard) {
      if (count < last)
        fail({}, fmt::format("missing: shard {} of {} has only {} of its {} rows", shard, shards(),
                             count, last));
    }
  }

  /// Stops at the first, since all checks after it may depend on it.
  void find_changed() {
    std::uint64_t history = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      context_.throw_if_stopped();
      const SortedRows::Kept kept = rows.at(i);
      const TableRow row = kept.row();
      const CellOf cell_of = [&](std::string_view column) {
        const std::optional<Count> number = parse_count_cell(row[column]);
        return number ? formats::to_decimal(*number) : std::string(row[column]);
      };
      if (check_of(history, cell_of) != row["check"]) {
        return fail(row.place,
                    "the row does not fit its check: it has been changed, as by a spreadsheet that "
                    "rounds long numbers, or the shards' inputs differ before it");
      }
      if (i + 1 < rows.size() && rows.key(i + 1).first != rows.key(i).first)
        history = history_after(history, cell_of);
    }
  }

  JobContext context_;
  ReadStamp first_;
  ReadStamp end_;  ///< the first that knows the number of rows
  std::set<std::string> foreign_;
  bool failed_ = false;
};

constexpr std::size_t kMergedAtOnce = 4096;

bool is_figure(std::string_view column) {
  return column == "unique" || std::ranges::count(kStatisticNames, column) > 0;
}

/// One row of the job, from those of its shards. They differ only in their figures.
class MergedRow {
 public:
  explicit MergedRow(SortedRows::Kept first) : first_(std::move(first)) { add(first_.row()); }

  /// A shard leaves a figure out if it overflows, or the record is bad.
  void add(const TableRow& row) {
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
  ShardSet set(telling_first_few(context));
  for_each_row(inputs, [&](const TableRow& row) {
    context.advance({inputs.share_read(), 1, "rows"});
    set.take(row);
  });
  if (!set.finish()) return std::nullopt;

  const formats::Schema& schema = set.schema;
  const auto writer = open_table_writer(request.output, schema);
  formats::Table table(schema);
  MergeSummary summary{.shards = set.shards()};
  std::uint64_t errors = 0;
  std::uint64_t mismatches = 0;
  for (std::size_t next = 0; next < set.rows.size();) {
    const std::uint64_t number = ++summary.rows;
    MergedRow row(set.rows.at(next++));
    for (; next < set.rows.size() && set.rows.key(next).first == number; ++next)
      row.add(set.rows.at(next).row());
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
