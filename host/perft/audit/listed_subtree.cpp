#include "host/perft/audit/listed_subtree.hpp"

#include <fmt/format.h>

#include "core/perft/options.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs {

ListedSubtree read_subtree(const formats::TableRow& row) {
  const auto damaged = [&](std::string_view column, std::string_view expected) {
    return Failure(Diagnostic{
        .cause = fmt::format("the row is cut off or damaged: its {} is {}, which is not {}", column,
                             formats::excerpt(row[column]), expected),
        .place = row.place});
  };
  const auto number = [&](std::string_view column, Count most) {
    const std::optional<Count> value = formats::parse_count_cell(row[column]);
    if (!value) throw damaged(column, "a whole number with all its digits");
    if (*value > most) throw damaged(column, fmt::format("{} or less", most));
    return *value;
  };
  const auto count = [&](std::string_view column) {
    return row[column].empty() ? kOverflow : number(column, kOverflow);
  };
  const auto position = [&](std::string_view column) {
    const formats::ParsedFen parsed = formats::parse_fen(row[column]);
    if (!parsed.errors.empty()) throw damaged(column, "a position");
    return parsed.position;
  };

  ListedSubtree subtree{row.place,
                        std::string(row["device"]),
                        position("fen"),
                        static_cast<int>(number("depth", kMaxPerftDepth)),
                        count("multiplicity"),
                        count("nodes")};
  if (subtree.multiplicity == 0) throw damaged("multiplicity", "1 or more");
  if (!row.has("root")) return subtree;
  subtree.origin = {static_cast<std::uint64_t>(number("tree", UINT64_MAX)),
                    position("root"),
                    static_cast<int>(number("total_depth", kMaxPerftDepth)),
                    std::string(row["move"]),
                    subtree.depth,
                    !row["share"].empty()};
  return subtree;
}

std::string name_of_count(const Position& position, int depth) {
  return fmt::format("perft {} of {}", depth, formats::to_fen(position));
}

}  // namespace gridmate::jobs
