#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engines/stream.hpp"
#include "core/keys/move_space.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/arrow/table.hpp"
#include "host/formats/packed/writer.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/table_writer.hpp"
#include "host/store/identity.hpp"

namespace gridmate::jobs {

/// In the order of WinnabilityMode. The manifest of a folder of parts stores them.
inline constexpr std::array<std::string_view, 3> kWinnabilityNames = {"", "quick", "full"};

/// The positions that a full search for one side's helpmate may hold.
inline constexpr std::uint32_t kDefaultBudget = 250'000;
inline constexpr std::uint32_t kMostBudget = 100'000'000;

/// host/api/options.cpp says what each option means.
struct LabelRequest {
  std::vector<std::string> inputs;
  std::shared_ptr<const formats::Fens> fens;  ///< either in place of `inputs`
  std::shared_ptr<const formats::ArrowTable> table;

  std::vector<std::string> columns;
  std::vector<std::string> tags;
  std::string fen_column;
  std::string moves_column;
  std::string encoding;
  bool chess960 = false;
  bool per_ply = false;
  bool unique = false;
  bool unique_moves = false;
  bool unique_games = false;
  std::optional<std::string> where;
  std::optional<std::string> reaches;
  std::optional<std::string> position;
  std::optional<double> sample;
  std::vector<std::pair<std::string, double>> split;
  std::uint64_t seed = 0;
  MoveSpace move_space = MoveSpace::kNone;
  std::string scratch;
  double verify = 0;
  WinnabilityMode winnability = WinnabilityMode::kOff;
  std::optional<std::uint32_t> budget;
  int mate = 0;
  std::optional<std::string> syzygy;
  bool strict = false;
  std::optional<Shard> shard;
  std::uint64_t part_size = 0;
  std::string timings;
  formats::OutputOptions output;
  BackendOptions backend;

  std::size_t chunk_bytes = 0;  ///< 0 for what suits the backend; rows never differ
  bool halts_on_mismatch = false;
  Samples samples = Samples::kNone;
  std::vector<formats::TagColumn> packed_tags;  ///< what a first reading has found
  store::SavedOptions saved;

  bool is_in_memory() const { return fens || table; }
  bool counts_rows() const { return unique || unique_moves; }
  bool packs() const { return output.format == formats::Format::kPacked; }

  /// These formats have no column for the split, so each side gets a file.
  bool writes_sides() const {
    const std::optional<formats::Format> format = output.stated_format();
    return !split.empty() &&
           (packs() || format == formats::Format::kPgn || format == formats::Format::kFen);
  }

  /// Only the host has all of a game's tags and comments.
  bool stays_on_host() const {
    return packs() || (writes_sides() && output.stated_format() == formats::Format::kPgn);
  }
};

/// A label job that writes packed games.
struct PackRequest : LabelRequest {
  PackRequest() { output.format = formats::Format::kPacked; }
};

/// How a label job divides its memory.
struct MemoryShares {
  MemoryShares(const LabelRequest& request, std::size_t memory) {
    const int others = (request.counts_rows() ? 1 : 0) + (request.unique_games ? 1 : 0) +
                       (request.winnability == WinnabilityMode::kFull ? 1 : 0);
    frames = std::min(memory / (others > 0 ? 16 : 4), std::size_t{8} << 30);
    batches = frames;
    output = std::min(memory / (others > 0 ? 8 : 2), formats::OutputOptions().memory);
    each_of_the_rest = (memory - frames - batches - output) / std::max(others, 1);
  }

  std::size_t frames;  ///< those of zstd that are decompressed ahead
  std::size_t batches;
  std::size_t output;
  std::size_t each_of_the_rest;  ///< the searches for helpmates, `unique` and `unique_games`
};

}  // namespace gridmate::jobs
