#include "host/perft/rows.hpp"

#include <map>

#include "host/formats/append_cell.hpp"
#include "host/perft/shards/stamp.hpp"

namespace gridmate::jobs {

using formats::Column;

/// A cell is null unless `present(row)`.
template <class Present, class Append>
void PerftRows::add_column(std::string_view name, Type type, Present present, Append append) {
  schema_.push_back({std::string(name), type});
  fillers_.emplace_back([=](Column& column, const Row& row) {
    if (std::invoke(present, row)) {
      append(column, row);
    } else {
      column.append_null();
    }
  });
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): each column's `present` has checked
PerftRows::PerftRows(const PerftRequest& request, bool with_source) {
  const auto always = [](const Row& /*row*/) { return true; };
  const auto add_count = [this](std::size_t statistic) {
    add_column(kStatisticNames[statistic], Type::kCount, &Row::counted,
               [statistic](Column& out, const Row& row) {
                 out.append_count(row.tree->counts[statistic]);
               });
  };

  if (with_source) {
    add_column("source", Type::kText, always,
               [](Column& out, const Row& row) { out.append_text(row.item.source); });
  }
  add_column("index", Type::kInt, always, [](Column& out, const Row& row) {
    out.append_int(static_cast<std::int64_t>(row.item.index));
  });
  add_column(
      "fen", Type::kText, [](const Row& row) { return row.item.position.has_value(); },
      [](Column& out, const Row& row) {
        append_cell(out, {.kind = Cell::kFen, .position = &*row.item.position});
      });
  add_column(
      "depth", Type::kInt, [](const Row& row) { return row.item.depth.has_value(); },
      [](Column& out, const Row& row) { out.append_int(*row.item.depth); });
  if (request.divide) {
    add_column(
        "move", Type::kText,
        [](const Row& row) { return row.tree != nullptr && !row.tree->move.empty(); },
        [](Column& out, const Row& row) { out.append_ascii(row.tree->move); });
  }
  for (std::size_t statistic = 0; statistic < statistics_asked(request); ++statistic)
    add_count(statistic);
  if (request.unique) {
    add_column(
        "unique", Type::kCount, [](const Row& row) { return row.tree != nullptr; },
        [](Column& out, const Row& row) { out.append_count(row.tree->unique); });
  }
  add_column("expected", Type::kCount, &Row::has_expected,
             [](Column& out, const Row& row) { out.append_count(*row.item.expected); });
  add_column("match", Type::kBool, &Row::has_expected, [](Column& out, const Row& row) {
    out.append_bool(row.counted() && row.tree->counts[kNodes] == row.item.expected &&
                    !row.item.has_wrong_figure);
  });
  add_column(
      "error", Type::kText, [](const Row& row) { return !row.item.errors.empty(); },
      [](Column& out, const Row& row) { out.append_text(as_cell(row.item.errors)); });
  for (std::size_t tag = 0; tag < request.tags.size(); ++tag) {
    const std::string name = std::string(kPerftTagPrefix) + request.tags[tag];
    if (std::ranges::count(schema_, name, &formats::Field::name) > 0) continue;
    add_column(
        name, Type::kText, [tag](const Row& row) { return row.item.tags[tag].has_value(); },
        [tag](Column& out, const Row& row) { out.append_text(*row.item.tags[tag]); });
  }
  if (request.shard) add_shard_columns(*request.shard);
}
// NOLINTEND(bugprone-unchecked-optional-access)

void PerftRows::add_shard_columns(Shard shard) {
  const auto always = [](const Row& /*row*/) { return true; };
  const auto add_number = [this](std::string_view name, auto number_of) {
    add_column(
        name, Type::kInt, [=](const Row& row) { return number_of(row) > 0; },
        [=](Column& out, const Row& row) {
          out.append_int(static_cast<std::int64_t>(number_of(row)));
        });
  };
  add_column("job", Type::kText, always,
             [](Column& out, const Row& row) { out.append_ascii(row.item.stamp.job); });
  // A spreadsheet would take "3/16" for a date.
  add_number("shard", [shard](const Row& /*row*/) { return shard.index + 1; });
  add_number("shards", [shard](const Row& /*row*/) { return shard.count; });
  add_number("row", [](const Row& row) { return row.item.stamp.first_row + row.number; });
  add_number("rows", [](const Row& row) { return row.item.stamp.rows; });
  schema_.push_back({"check", Type::kText});
  is_checked_ = true;
}

std::vector<Subject> PerftRows::subjects() const {
  const auto of_case = [](PerftFact which) { return Subject{{}, Scope::kPerftCase, which}; };
  const std::map<std::string_view, Subject> known = {
      {"source", {Fact::kSource}},    {"index", {Fact::kIndex}},
      {"fen", {Fact::kFen}},          {"depth", of_case(kCaseDepth)},
      {"nodes", of_case(kCaseNodes)}, {"expected", of_case(kCaseExpected)},
      {"match", of_case(kCaseMatch)}, {"error", {}}};
  std::vector<Subject> subjects;
  subjects.reserve(schema_.size());
  for (const formats::Field& field : schema_) subjects.push_back(known.at(field.name));
  return subjects;
}

formats::Table PerftRows::tabulate(std::span<const PerftCase> cases) const {
  formats::Table table(schema_);
  const auto add_row = [&](const Row& row) {
    for (std::size_t i = 0; i < fillers_.size(); ++i) fillers_[i](table[i], row);
  };
  for (const PerftCase& item : cases) {
    if (item.trees.empty()) add_row({item, nullptr});
    for (const PerftTree& tree : item.trees)
      add_row({item, &tree, static_cast<std::size_t>(&tree - item.trees.data())});
  }
  if (is_checked_) fill_checks(cases, schema_, table);
  return table;
}

}  // namespace gridmate::jobs
