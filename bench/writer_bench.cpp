// Filling a table with typical labels of positions, and turning it into text.

#include <benchmark/benchmark.h>

#include "host/formats/table_writer.hpp"

namespace gridmate::formats {
namespace {

constexpr int kRows = 8192;

Table typical_rows(const Schema& schema) {
  constexpr std::string_view kFen =
      "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
  Table table(schema);
  for (int row = 0; row < kRows; ++row) {
    table[0].append_int(1'000'000 + row);
    table[1].append_ascii(kFen.substr(row * 7 % 29));
    table[2].append_int(row * 13 % 47);
    table[3].append_bool(row % 11 == 0);
    table[4].append_ascii(row % 31 == 0 ? "checkmate" : "ongoing");
    table[5].append_null();
  }
  return table;
}

void write_rows(benchmark::State& state, Format format) {
  const Schema schema{{"index", Type::kInt},       {"fen", Type::kText},
                      {"legal_moves", Type::kInt}, {"in_check", Type::kBool},
                      {"outcome", Type::kText},    {"error", Type::kText}};
  const auto writer = open_table_writer({.path = "/dev/null", .format = format}, schema);
  for ([[maybe_unused]] const auto round : state)
    writer->write(writer->encode(typical_rows(schema)));
  state.SetItemsProcessed(state.iterations() * kRows);
}

BENCHMARK_CAPTURE(write_rows, csv, Format::kCsv);
BENCHMARK_CAPTURE(write_rows, jsonl, Format::kJsonLines);

}  // namespace
}  // namespace gridmate::formats
