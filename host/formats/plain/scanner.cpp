// Highway includes this file once for each kind of vector.

#include "host/formats/plain/scanner.hpp"

#include <array>

#include "host/formats/notation/fen.hpp"
#include "host/formats/plain/game_end.hpp"
#include "host/formats/plain/game_sink.hpp"
#include "host/formats/plain/move_memo.hpp"
#include "host/system/limits.hpp"

// clang-format off
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/formats/plain/scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace gridmate::formats::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The primitives that core/plain/bytewise.hpp defines.
class Vectors {
 public:
  template <char... Wanted>
  static const char* find(const char* at, const char* limit) {
    for (; at < limit; at += hn::Lanes(kLanes)) {
      const auto bytes = hn::LoadU(kLanes, reinterpret_cast<const std::uint8_t*>(at));
      const std::intptr_t first = hn::FindFirstTrue(kLanes, any_of<Wanted...>(bytes));
      if (first >= 0) return at + first;
    }
    return at;
  }

  /// A comment is mostly as long as the one before. On that guess the processor runs ahead to the
  /// next move, while the search only confirms it.
  const char* find_brace(const char* at, const char* limit) {
    const std::ptrdiff_t found = find<'{', '}'>(at, limit) - at;
    std::ptrdiff_t difference = found - comment_size_;
    asm("" : "+r"(difference));  // or the compiler would see that the guess is not needed
    if (difference != 0) [[unlikely]] {
      asm volatile("");  // nor may this become a conditional move
      comment_size_ = found;
    }
    return at + comment_size_;
  }

  const char* move(const char* at, MoveToken& token) const { return memo_.scan(at, token); }

  static bool placement(std::string_view field, Board& board) {
    return parse_placement(field, board);
  }

  static ByteMarks mark(const char* at) {
    constexpr Block kBlock;
    ByteMarks marks{};
    for (std::size_t first = 0; first < 64; first += hn::Lanes(kBlock)) {
      const auto bytes = hn::LoadU(kBlock, reinterpret_cast<const std::uint8_t*>(at + first));
      marks.opening |= bits_of(any_of<'{'>(bytes)) << first;
      marks.closing |= bits_of(any_of<'}'>(bytes)) << first;
      marks.line_ends |= bits_of(any_of<'\n'>(bytes)) << first;
      marks.signs |= bits_of(hn::Or(any_of<'-', '*', '/', ':', '[', ';', '%'>(bytes),
                                    hn::Gt(bytes, hn::Set(kBlock, 0x7f))))
                     << first;
    }
    return marks;
  }

  static std::uint32_t count_lines(std::string_view text) {
    constexpr hn::ScalableTag<std::uint8_t> kWidest;
    std::size_t lines = 0;
    for (; text.size() >= hn::Lanes(kWidest); text.remove_prefix(hn::Lanes(kWidest))) {
      const auto bytes = hn::LoadU(kWidest, reinterpret_cast<const std::uint8_t*>(text.data()));
      lines += hn::CountTrue(kWidest, hn::Eq(bytes, hn::Set(kWidest, '\n')));
    }
    for (; !text.empty(); text.remove_prefix(std::min(text.size(), hn::Lanes(kLanes)))) {
      const auto bytes = hn::LoadU(kLanes, reinterpret_cast<const std::uint8_t*>(text.data()));
      lines += hn::CountTrue(kLanes, hn::And(any_of<'\n'>(bytes), hn::FirstN(kLanes, text.size())));
    }
    return static_cast<std::uint32_t>(lines);
  }

 private:
  /// What is sought is nearly always this near, and a text may be read this far past its end.
  using Lanes = hn::CappedTag<std::uint8_t, ByteBuffer::kPadding>;
  static constexpr Lanes kLanes{};

  using Block = hn::CappedTag<std::uint8_t, 64>;

  template <char First, char... Others, class Bytes>
  static hn::Mask<hn::DFromV<Bytes>> any_of(Bytes bytes) {
    constexpr hn::DFromV<Bytes> kOwn;
    const auto found = First == plain::kBlank ? hn::Lt(bytes, hn::Set(kOwn, ' ' + 1))
                                              : hn::Eq(bytes, hn::Set(kOwn, First));
    if constexpr (sizeof...(Others) > 0) return hn::Or(found, any_of<Others...>(bytes));
    return found;
  }

  static std::uint64_t bits_of(hn::Mask<Block> mask) {
    std::array<std::uint8_t, 8> stored{};
    hn::StoreMaskBits(Block(), mask, stored.data());
    return load<std::uint64_t>(stored.data());
  }

  MoveMemo& memo_ = MoveMemo::of_this_thread();
  std::ptrdiff_t comment_size_ = 0;
};

HWY_FLATTEN void take_games(std::string_view& text, const ReadOptions& options,
                            RecordBatch& batch) {
  GameSink sink(options, batch);
  while (!text.empty()) {
    plain::PlainGame game;
    plain::GameScanner<Vectors, GameSink> scanner(text, options.chess960, sink);
    const char* const moves = scanner.scan_tags(game);
    if (moves == nullptr) return;
    const bool is_unwanted = game.first != nullptr && !sink.may_be_wanted();
    const char* end = is_unwanted ? find_game_end<Vectors>({moves, end_of(text)}) : nullptr;
    if (end != nullptr) {
      sink.pass_over(batch.line_count);
    } else {
      end = scanner.scan_moves(game);
      if (end == nullptr) return;
      batch.line_count += Vectors::count_lines({text.data(), game.first});
      sink.keep(game, end, batch.line_count);
    }
    batch.line_count += Vectors::count_lines({game.first, end});
    text = {end, end_of(text)};
  }
}

HWY_FLATTEN bool take_row(plain::CellRow row, std::uint32_t line, const ReadOptions& options,
                          RecordBatch& batch) {
  GameSink sink(options, batch);
  plain::PlainGame game{row.moves().data()};
  if (!plain::GameScanner<Vectors, GameSink>(row.moves(), options.chess960, sink)
           .scan_row(row, game))
    return false;
  sink.keep(game, end_of(row.moves()), line, row);
  return true;
}

HWY_FLATTEN bool scan_position(std::string_view text, bool chess960, plain::PlainPosition& found) {
  return plain::scan_position<Vectors>(text, chess960, found);
}

}  // namespace gridmate::formats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridmate::formats {

HWY_EXPORT(take_games);
HWY_EXPORT(take_row);
HWY_EXPORT(scan_position);

#define GM_DISPATCH(function, ...)                                            \
  (system::wants_portable_code() ? HWY_STATIC_DISPATCH(function)(__VA_ARGS__) \
                                 : HWY_DYNAMIC_DISPATCH(function)(__VA_ARGS__))

void take_plain_games(std::string_view& text, const ReadOptions& options, RecordBatch& batch) {
  GM_DISPATCH(take_games, text, options, batch);
}

bool take_plain_row(plain::CellRow row, std::uint32_t line, const ReadOptions& options,
                    RecordBatch& batch) {
  return GM_DISPATCH(take_row, row, line, options, batch);
}

bool scan_plain_position(std::string_view text, bool chess960, plain::PlainPosition& found) {
  constexpr std::size_t kLongest = 1024;
  if (text.size() > kLongest) return false;
  std::array<char, kLongest + ByteBuffer::kPadding> padded;
  std::fill_n(std::ranges::copy(text, padded.begin()).out, ByteBuffer::kPadding, '\n');
  if (!GM_DISPATCH(scan_position, std::string_view(padded.data(), text.size()), chess960, found))
    return false;
  found.operations = text.substr(found.operations.data() - padded.data(), found.operations.size());
  return true;
}

}  // namespace gridmate::formats
#endif
