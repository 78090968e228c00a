#include "host/label/analysis/tablebase.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "core/text/spell_fen.hpp"
#include "host/cpu/threads.hpp"

#ifdef GRIDMATE_HAS_FATHOM
#include <tbprobe.h>
#endif

namespace gridmate::jobs {

Diagnostics why_no_wdl(const Position& position) {
  if (!may_be_in_tablebase(position.board)) return {};
  std::array<char, kMaxFenLength> letters{};
  Pen pen{letters.data()};
  spell_material(pen, position);
  const std::string name(letters.data(), pen.at);
  return {{"no_table", "wdl is empty: " + OptionName{"syzygy"} + " lacks the table for " + name +
                           ", or for what a capture leaves of it"}};
}

#ifdef GRIDMATE_HAS_FATHOM

namespace {

/// Fathom ends the process with status 1, which means a failed check, if it cannot map a table.
thread_local bool is_probing = false;

void explain_exit() {
  if (!is_probing) return;
  std::fputs("gridmate: there is no room to map a Syzygy table\n", stderr);
  std::_Exit(2);
}

/// Finds that out beforehand, as far as it can be.
void require_room_for(const std::vector<std::filesystem::path>& tables) {
  std::uintmax_t bytes = 1;
  for (const std::filesystem::path& table : tables) bytes += file_size(table);
  void* const room =
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) {
    throw Failure(OptionName{"syzygy"} + ": cannot map the " + std::to_string(bytes >> 20) +
                  " MiB of tables: raise `ulimit -v`");
  }
  munmap(room, bytes);
}

Wdl probe_one(const Board& board) {
  if (!may_be_in_tablebase(board) || popcount(board.occupied()) > static_cast<int>(TB_LARGEST))
    return Wdl::kUnknown;
  is_probing = true;
  const unsigned value = tb_probe_wdl(
      board.pieces<Side::kMover>(), board.pieces<Side::kWaiter>(), board.kings(), board.queens(),
      board.rooks(), board.bishops(), board.knights(), board.pawns(), /*_rule50=*/0,
      /*_castling=*/0, board.en_passant() ? first_square(board.en_passant()) : 0, /*_turn=*/true);
  is_probing = false;
  static_assert(static_cast<int>(Wdl::kLoss) == TB_LOSS && static_cast<int>(Wdl::kWin) == TB_WIN);
  return value == TB_RESULT_FAILED ? Wdl::kUnknown : static_cast<Wdl>(value);
}

/// Probes the table for some material, as in "KRPvKR". No man on one list of squares attacks a
/// square of the other, so no capture can spare Fathom the look.
void open_table(std::string_view name) {
  constexpr std::array<std::array<const char*, kMostTablebaseMen - 1>, 2> kSquares = {
      {{"a2", "b2", "a3", "b3", "a4", "b4"}, {"h5", "h6", "h7", "g5", "g6", "f5"}}};
  Board board;
  std::size_t side = 0;
  std::size_t men = 0;
  for (const char letter : name) {
    if (letter == 'v' && side == 0) {
      side = 1;
      men = 0;
      continue;
    }
    if (piece_of(letter) == Piece::kNone || (letter == 'K') != (men == 0) ||
        men == kSquares[side].size())
      return;  // Fathom takes no such file for a table
    const Square square = square_named(kSquares[side][men++]);
    board.put(piece_of(letter), square);
    if (side == 0) board.mover |= bit(square);
  }
  if (popcount(board.kings()) == 2) probe_one(board);
}

/// Fathom has one set of tables for the whole process, and opens each on first use without a lock.
/// So all are opened at once, and from then on any number of threads can probe.
struct Fathom {
  Fathom() { std::atexit(explain_exit); }

  std::shared_mutex mutex;
  std::string folder;

  void load(const std::string& wanted, const std::vector<std::string>& materials) {
    folder.clear();
    // It prints what it finds wrong with DTZ tables, and standard output may be for rows.
    std::FILE* const output = std::exchange(stdout, stderr);
    const bool is_ready = tb_init(wanted.c_str());
    stdout = output;
    if (!is_ready || TB_LARGEST == 0) {
      throw Failure<BadArgument>(OptionName{"syzygy"} + ": " + wanted +
                                 " holds no Syzygy tables, such as KQvK.rtbw");
    }
    std::ranges::for_each(materials, open_table);
    folder = wanted;
  }
};

Fathom& fathom() {
  static Fathom instance;
  return instance;
}

}  // namespace

Tablebase::Tablebase(const std::string& folder) : folder_(folder) {
  std::error_code failure;
  const std::filesystem::directory_iterator entries(folder, failure);
  if (failure)
    throw Failure<BadArgument>(OptionName{"syzygy"} + ": cannot read " + folder + ": " +
                               failure.message());
  if (folder.find(':') != std::string::npos) {
    throw Failure<BadArgument>(OptionName{"syzygy"} +
                               ": Fathom cannot read a path with a colon: " + folder);
  }
  std::vector<std::filesystem::path> tables;
  for (const auto& entry : entries) {
    if (entry.path().extension() == ".rtbw") tables.push_back(entry.path());
  }
  require_room_for(tables);
  std::ranges::for_each(tables, check_syzygy_file);
  for (const std::filesystem::path& table : tables) materials_.push_back(table.stem());
  const std::scoped_lock lock(fathom().mutex);
  fathom().load(folder_, materials_);
}

std::vector<Wdl> Tablebase::probe(std::span<const Position> positions) const {
  constexpr std::size_t kAtOnce = 256;
  std::vector<Wdl> values(positions.size());
  cpu::for_each_range(positions.size(), kAtOnce, [&](std::size_t place, std::size_t end) {
    const auto probe_range = [&] {
      for (; place < end; ++place) values[place] = probe_one(positions[place].board);
    };
    if (const std::shared_lock lock(fathom().mutex); fathom().folder == folder_)
      return probe_range();
    const std::scoped_lock lock(fathom().mutex);
    if (fathom().folder != folder_) fathom().load(folder_, materials_);
    probe_range();
  });
  return values;
}

#else

Tablebase::Tablebase(const std::string& /*folder*/) {
  throw Failure<BadArgument>(OptionName{"syzygy"} +
                             " needs Fathom: install libfathom-dev, and build gridmate again");
}

std::vector<Wdl> Tablebase::probe(std::span<const Position> positions) const {
  return std::vector(positions.size(), Wdl::kUnknown);
}

#endif

}  // namespace gridmate::jobs
