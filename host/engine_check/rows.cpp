#include "host/engine_check/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridmate::jobs {
namespace {

std::string joined(const std::vector<std::string>& words, std::string_view separator = " ") {
  return fmt::to_string(fmt::join(words, separator));
}

}  // namespace

formats::Schema finding_schema() {
  return {{"index", Type::kInt},     {"depth", Type::kInt},        {"make_unmake", Type::kBool},
          {"kind", Type::kText},     {"fen", Type::kText},         {"start_fen", Type::kText},
          {"moves", Type::kText},    {"missing", Type::kText},     {"extra", Type::kText},
          {"problem", Type::kText},  {"last_output", Type::kText}, {"reproduce", Type::kText},
          {"duplicate", Type::kText}};
}

formats::Table finding_rows(const std::vector<Finding>& findings, const EngineSpec& engine) {
  formats::Table table(finding_schema());
  for (const Finding& finding : findings) {
    std::size_t column = 0;
    table[column++].append_int(static_cast<std::int64_t>(finding.index));
    table[column++].append_int(finding.query.depth);
    table[column++].append_bool(finding.make_unmake);
    for (const std::string& text :
         {finding.kind, finding.setup.fen, finding.query.fen, finding.query.moves_text(),
          joined(finding.missing), joined(finding.extra), finding.cause,
          joined(finding.last_output, "\n"), reproduction(engine, finding.query),
          joined(finding.duplicate)}) {
      table[column++].append_text(text);
    }
  }
  return table;
}

}  // namespace gridmate::jobs
