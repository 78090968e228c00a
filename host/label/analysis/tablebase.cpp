#include "host/label/analysis/tablebase.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <utility>

#include "core/text/spell_fen.hpp"
#include "host/label/analysis/syzygy_file.hpp"

#ifdef GRIDMATE_HAS_FATHOM
#include <tbprobe.h>
#endif

namespace gridmate::jobs {

std::string_view name_of(Wdl wdl) {
  static constexpr std::array<std::string_view, 5> kNames = {"loss", "blessed_loss", "draw",
                                                             "cursed_win", "win"};
  return kNames[static_cast<std::size_t>(wdl)];
}

constexpr int kMostMen = 7;

Diagnostics why_no_wdl(const Position& position) {
  const Board& board = position.board;
  if (popcount(board.occupied()) > kMostMen || board.castling_rooks()) return {};
  std::array<char, kMostMen + 1> letters{};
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

/// Fathom has one set of tables for the whole process, and opens each on first use without a lock.
struct Fathom {
  Fathom() { std::atexit(explain_exit); }

  std::mutex mutex;
  std::string folder;

  void load(const std::string& wanted) {
    folder.clear();
    // It prints what it finds wrong with DTZ tables, and standard output may be for rows.
    std::FILE* const output = std::exchange(stdout, stderr);
    const bool is_ready = tb_init(wanted.c_str());
    stdout = output;
    if (!is_ready || TB_LARGEST == 0) {
      throw Failure<BadArgument>(OptionName{"syzygy"} + ": " + wanted +
                                 " holds no Syzygy tables, such as KQvK.rtbw");
    }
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
  const std::scoped_lock lock(fathom().mutex);
  fathom().load(folder_);
}

std::optional<Wdl> Tablebase::probe(const Board& board) const {
  const int men = popcount(board.occupied());
  if (men > kMostMen || board.castling_rooks()) return std::nullopt;
  const std::scoped_lock lock(fathom().mutex);
  if (fathom().folder != folder_) fathom().load(folder_);
  if (men > static_cast<int>(TB_LARGEST)) return std::nullopt;
  is_probing = true;
  const unsigned value = tb_probe_wdl(
      board.pieces<Side::kMover>(), board.pieces<Side::kWaiter>(), board.kings(), board.queens(),
      board.rooks(), board.bishops(), board.knights(), board.pawns(), /*_rule50=*/0,
      /*_castling=*/0, board.en_passant() ? first_square(board.en_passant()) : 0, /*_turn=*/true);
  is_probing = false;
  static_assert(static_cast<int>(Wdl::kLoss) == TB_LOSS && static_cast<int>(Wdl::kWin) == TB_WIN);
  return value == TB_RESULT_FAILED ? std::nullopt : std::optional(static_cast<Wdl>(value));
}

#else

Tablebase::Tablebase(const std::string& /*folder*/) {
  throw Failure<BadArgument>(OptionName{"syzygy"} +
                             " needs Fathom: install libfathom-dev, and build gridmate again");
}

std::optional<Wdl> Tablebase::probe(const Board& /*board*/) const { return std::nullopt; }

#endif

}  // namespace gridmate::jobs
