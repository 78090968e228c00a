#include "host/perft/rows.hpp"

#include <map>

#include "host/formats/append_cell.hpp"
#include "host/perft/shards/stamp.hpp"

namespace gridmate::jobs {

namespace {

using formats::Column;

void append_cell(Column& out, std::optional<Count> count) {
  count ? out.append_count(*count) : out.append_null();
}

void append_cell(Column& out, const Diagnostics& errors) {
  errors.empty() ? out.append_null() : out.append_text(as_cell(errors));
}

Cell text_cell(std::string_view text) { return {.kind = Cell::kText, .text = text}; }

}  // namespace

struct PerftRows::Row {
  using Figure = std::optional<Count>;

  const PerftCase& item;
  const PerftTree* tree;
  std::size_t number = 0;  ///< among the rows of its case

  Cell fen() const {
    return item.position ? Cell{.kind = Cell::kFen, .position = &*item.position} : Cell{};
  }
  Cell depth() const { return item.depth ? Cell::of(*item.depth) : Cell{}; }
  Cell move() const { return tree ? Cell::word(tree->move) : Cell{}; }
  Cell rows_of_job() const { return item.stamp.rows > 0 ? Cell::of(item.stamp.rows) : Cell{}; }
  Figure unique() const { return tree ? tree->unique : Figure(); }
  Figure expected() const { return tree && !tree->move.empty() ? Figure() : item.expected; }

  Figure figure(std::size_t which) const {
    return tree && tree->counts[kNodes] != kOverflow ? tree->counts[which] : Figure();
  }

  Cell match() const {
    return expected() ? Cell::of(figure(kNodes) == expected() && !item.has_wrong_figure) : Cell{};
  }
};

PerftRows::PerftRows(const PerftRequest& request, bool with_source) {
  using enum Type;
  const auto add = [this](std::string_view name, Type type, auto cell_of) {
    schema_.push_back({std::string(name), type});
    fillers_.emplace_back(
        [=](Column& out, const Row& row) { append_cell(out, std::invoke(cell_of, row)); });
  };

  if (with_source) add("source", kText, [](const Row& row) { return text_cell(row.item.source); });
  add("index", kInt, [](const Row& row) { return Cell::of(row.item.index); });
  add("fen", kText, &Row::fen);
  add("depth", kInt, &Row::depth);
  if (request.divide) add("move", kText, &Row::move);
  for (std::size_t which = 0; which < statistics_asked(request); ++which) {
    add(kStatisticNames[which], kCount, [which](const Row& row) { return row.figure(which); });
  }
  if (request.unique) add("unique", kCount, &Row::unique);
  add("expected", kCount, &Row::expected);
  add("match", kBool, &Row::match);
  add("error", kText, [](const Row& row) -> const Diagnostics& { return row.item.errors; });
  for (std::size_t tag = 0; tag < request.tags.size(); ++tag) {
    const std::string name = std::string(kPerftTagPrefix) + request.tags[tag];
    if (std::ranges::count(schema_, name, &formats::Field::name) > 0) continue;
    add(name, kText, [tag](const Row& row) {
      const std::optional<std::string>& value = row.item.tags[tag];
      return value ? text_cell(*value) : Cell{};
    });
  }
  if (!request.shard) return;

  const Shard shard = *request.shard;
  add("job", kText, [](const Row& row) { return Cell::word(row.item.stamp.job); });
  // A spreadsheet would take "3/16" for a date.
  add("shard", kInt, [shard](const Row& /*row*/) { return Cell::of(shard.index + 1); });
  add("shards", kInt, [shard](const Row& /*row*/) { return Cell::of(shard.count); });
  add("row", kInt, [](const Row& row) { return Cell::of(row.item.stamp.first_row + row.number); });
  add("rows", kInt, &Row::rows_of_job);
  schema_.push_back({"check", kText});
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

void PerftRows::append(std::span<const PerftCase> cases, formats::Table& table) const {
  const auto add_row = [&](const Row& row) {
    for (std::size_t i = 0; i < fillers_.size(); ++i) fillers_[i](table[i], row);
  };
  for (const PerftCase& item : cases) {
    if (item.trees.empty()) add_row({item, nullptr});
    for (const PerftTree& tree : item.trees)
      add_row({item, &tree, static_cast<std::size_t>(&tree - item.trees.data())});
  }
  if (fillers_.size() < schema_.size()) fill_checks(cases, schema_, table);
}

}  // namespace gridmate::jobs
