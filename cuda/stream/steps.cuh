#pragma once

// The steps from text to rows, in their order. Each only starts its kernels. They need
// load_record_kernels().

#include "cuda/stream/view.cuh"

namespace gridmate::cuda::stream {

std::size_t scratch_to_add_up(std::size_t count);

void find_stretches(const View& view, const Stream& stream);

void scan_records(const View& view, const Stream& stream);

/// Fills `matched_at`, and shortens the games to the plies that are still needed.
void match_games(const View& view, const Stream& stream);

void replay_games(const View& view, const Stream& stream);
void count_cases(const View& view, const Stream& stream);
void number_rows(const View& view, const Stream& stream);

/// Finds each row's stretch and labels, and keeps those outside the gaps.
void label_rows(const View& view, const Stream& stream);

void test_rows(const View& view, FilterSteps test, const Stream& stream);

/// Fills `keys`, and counts them in Totals::kept. `flags` then has one for each.
void make_keys(const View& view, KeyKind kind, const Stream& stream);
void keep_firsts(const View& view, KeyKind kind, const std::uint8_t* flags, const Stream& stream);

/// The quick proofs, for the kept rows and the last rows of their games.
void prove_rows(const View& view, const Stream& stream);

/// By the quick proofs alone.
void backdate_dead_games(const View& view, const Stream& stream);

/// What a search or a table is asked.
enum class Question : std::uint8_t {
  kWhoCanMate,
  kDeadBeforeEnd,  ///< of each dead game, the position before the last
  kDeadEarlier,    ///< and the one before that, as long as they are dead
  kForcedMate,
  kWdl,
};

/// Lists the rows or games that it is about, with their positions.
void list_positions(const View& view, Question question, const Stream& stream);

// These take an answer for each of the `count` that were listed.
void take_decisions(const View& view, const Decision* answers, std::uint32_t count,
                    const Stream& stream);
void take_deaths(const View& view, const std::uint8_t* are_dead, std::uint32_t count,
                 const Stream& stream);
void take_mates(const View& view, std::uint32_t count, const Stream& stream);
void take_wdl(const View& view, const Wdl* answers, std::uint32_t count, const Stream& stream);

void rule_on_games(const View& view, const Stream& stream);
void tally_rows(const View& view, const Stream& stream);

/// Fills `places` and `kept_rows`.
void place_kept_rows(const View& view, const Stream& stream);

void measure_rows(const View& view, bool lines, const Stream& stream);
void spell_rows(const View& view, std::uint32_t kept, bool lines, const Stream& stream);

}  // namespace gridmate::cuda::stream
