#include "host/label/analysis/tablebase.hpp"

#include <array>
#include <filesystem>
#include <mutex>

#include "core/diagnostic.hpp"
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

#ifdef GRIDMATE_HAS_FATHOM

namespace {

constexpr int kMostMen = 7;

/// Fathom has one set of tables for the whole process, and opens each on first use without a lock.
struct Fathom {
  std::mutex mutex;
  std::string folder;

  void load(const std::string& wanted) {
    folder.clear();
    if (!tb_init(wanted.c_str()) || TB_LARGEST == 0) {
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
  for (const auto& entry : entries) {
    if (entry.path().extension() == ".rtbw") check_syzygy_file(entry.path());
  }
  const std::scoped_lock lock(fathom().mutex);
  fathom().load(folder_);
}

std::optional<Wdl> Tablebase::probe(const Board& board) const {
  const int men = popcount(board.occupied());
  if (men > kMostMen || board.castling_rooks()) return std::nullopt;
  const std::scoped_lock lock(fathom().mutex);
  if (fathom().folder != folder_) fathom().load(folder_);
  if (men > static_cast<int>(TB_LARGEST)) return std::nullopt;
  const unsigned value = tb_probe_wdl(
      board.pieces<Side::kMover>(), board.pieces<Side::kWaiter>(), board.kings(), board.queens(),
      board.rooks(), board.bishops(), board.knights(), board.pawns(), /*_rule50=*/0,
      /*_castling=*/0, board.en_passant() ? first_square(board.en_passant()) : 0, /*_turn=*/true);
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
