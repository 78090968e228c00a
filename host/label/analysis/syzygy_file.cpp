// The layout is that of Ronald de Man's tables. A file has a section for each side to move, unless
// the sides have the same men, and with pawns for each file from a to d of the leading pawn.

#include "host/label/analysis/tablebase.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <optional>

namespace gridmate::jobs {
namespace {

constexpr std::uint32_t kMagic = 0x5d23e871;
constexpr std::uint64_t kAlignment = 64;
constexpr std::uint64_t kChecksumBytes = 16;

std::uint64_t choose(int from, int count) {
  std::uint64_t ways = 1;
  for (int taken = 0; taken < count; ++taken) ways = ways * (from - taken) / (taken + 1);
  return ways;
}

/// The men of a table, as its name gives them.
struct Material {
  int men = 0;
  int leading_pawns = 0;  ///< of the side that has fewer, but some
  int other_pawns = 0;
  std::vector<int> groups;  ///< the numbers of like pieces, kings among them, from the least

  /// The entries of a section.
  std::uint64_t positions(int pawn_file) const {
    // Without pawns, symmetry leaves this many places for the kings, with a lone piece or without.
    const int lone_pieces = groups.size() > 2 && groups[2] == 1 ? 3 : 2;
    std::uint64_t count = lone_pieces == 3 ? 31332 : 462;
    if (leading_pawns > 0) {
      count = 0;
      for (int rank = 0; rank < 6; ++rank) {
        count += choose(47 - 2 * (6 * pawn_file + rank), leading_pawns - 1);
      }
      count *= choose(48 - leading_pawns, other_pawns);
    }
    const int placed = leading_pawns > 0 ? 0 : lone_pieces;
    int free = 64 - placed - leading_pawns - other_pawns;
    for (std::size_t group = placed; group < groups.size(); free -= groups[group++]) {
      count *= choose(free, groups[group]);
    }
    return count;
  }
};

/// Nothing for a name that is not like "KRPvKR", which Fathom never opens.
std::optional<Material> material_of(const std::string& name) {
  const std::size_t split = name.find("vK");
  if (!name.starts_with('K') || split == std::string::npos || name.size() > 8 ||
      name.find_first_not_of("KQRBNPv") != std::string::npos) {
    return std::nullopt;
  }
  Material material{static_cast<int>(name.size()) - 1};
  std::vector<int> pawns;
  for (const std::string& side : {name.substr(0, split), name.substr(split + 1)}) {
    for (const char kind : std::string_view("KQRBNP")) {
      const auto count = static_cast<int>(std::ranges::count(side, kind));
      if (count > 0) (kind == 'P' ? pawns : material.groups).push_back(count);
    }
  }
  std::ranges::sort(material.groups);
  std::ranges::sort(pawns);
  pawns.resize(2);
  material.leading_pawns = pawns[0];
  material.other_pawns = pawns[1];
  return material;
}

/// Little-endian. Past the end of the file it is 0.
std::uint32_t number_at(std::ifstream& file, std::uint64_t offset, int size) {
  std::array<char, 4> bytes{};
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), size);
  std::uint32_t number = 0;
  while (size-- > 0) number = number << 8 | static_cast<std::uint8_t>(bytes[size]);
  return number;
}

std::uint64_t aligned(std::uint64_t offset) {
  return (offset + kAlignment - 1) / kAlignment * kAlignment;
}

/// The headers of all sections come first, then their indexes, and then their blocks.
std::uint64_t stated_size(std::ifstream& file, const Material& material) {
  const int sides = 1 + static_cast<int>(number_at(file, 4, 1) & 1);
  const int pawn_files = material.leading_pawns > 0 ? 4 : 1;
  std::uint64_t at = 5 + pawn_files * (material.men + 1 + (material.other_pawns > 0));
  at += at & 1;
  std::uint64_t index_bytes = 0;
  std::uint64_t block_bytes = 0;
  for (int section = 0; section < pawn_files * sides; ++section) {
    const auto byte = [&](int offset) { return number_at(file, at + offset, 1); };
    if (const bool is_constant = (byte(0) & 0x80) != 0; is_constant) {
      at += 2;
      continue;
    }
    const std::uint64_t blocks = number_at(file, at + 4, 4);
    const std::uint64_t signposts = ((material.positions(section / sides) - 1) >> byte(2) % 64) + 1;
    index_bytes += 6 * signposts + 2 * (blocks + byte(3));
    block_bytes += aligned(blocks << byte(1) % 32);
    const std::uint64_t code_lengths = (byte(8) - byte(9) + 1) % 256;
    const std::uint64_t symbols = number_at(file, at + 10 + 2 * code_lengths, 2);
    at += 12 + 2 * code_lengths + 3 * symbols + (symbols & 1);
  }
  return aligned(at + index_bytes) + block_bytes + kChecksumBytes;
}

}  // namespace

void check_syzygy_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Failure<BadArgument>(OptionName{"syzygy"} + ": cannot read " + path.string());
  const std::uint64_t size = std::filesystem::file_size(path);
  const std::optional<Material> material = material_of(path.stem());
  if (number_at(file, 0, 4) != kMagic || size % kAlignment != kChecksumBytes ||
      (material && size < stated_size(file, *material))) {
    throw Failure<BadArgument>(OptionName{"syzygy"} + ": " + path.string() +
                               " is damaged or incomplete");
  }
}

}  // namespace gridmate::jobs
