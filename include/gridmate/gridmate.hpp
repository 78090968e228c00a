#pragma once

// gridmate as a library: see docs/library.md. It prints nothing and installs no signal handlers.
// Any number of threads may call it at once.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/array.hpp"
#include "core/error.hpp"

#define GRIDMATE_API __attribute__((visibility("default")))

namespace gridmate {

inline constexpr std::string_view kStartFen =
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// As in "0.1.0".
GRIDMATE_API std::string_view version();

struct Gpu {
  int index = 0;  ///< as RunOptions::devices takes it
  std::string name;
  std::size_t memory = 0;  ///< in bytes
  int multiprocessors = 0;
  int compute_capability = 0;  ///< 90 for 9.0
  std::string pci_address;
  std::string uuid;
};

struct Devices {
  std::vector<Gpu> gpus;
  std::string why_no_gpu;  ///< empty if there is one
  std::string cpu;         ///< as in "cpu (8 threads, AVX2)"
};

GRIDMATE_API Devices devices();

/// The options of every job. They mean what the command's flags of the same names do.
struct RunOptions {
  std::string backend = "auto";  ///< or "cuda", "cpu" or "reference"
  std::vector<int> devices{};    ///< empty for all
  int threads = 0;               ///< the most to use; 0 for one for each core
  std::size_t memory = 0;        ///< in bytes; 0 for the default
  bool chess960 = false;
  double verify = 0;  ///< a share, from 0 to 1

  /// Hears what the command would print as warnings, on the calling thread.
  std::function<void(const std::string&)> on_warning{};

  /// Called on the calling thread about 20 times a second while it waits. It may throw to stop.
  std::function<void()> poll{};
};

/// The command's flags by name, with values as it takes them: {{"per_ply", "true"}, {"shard",
/// "1/4"}}. A list such as "columns" is given once for each item.
using Options = std::vector<std::pair<std::string, std::string>>;

// Perft

/// An exact count, which may need 128 bits.
struct NodeCount {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  friend bool operator==(NodeCount a, NodeCount b) { return a.high == b.high && a.low == b.low; }
  friend bool operator==(NodeCount a, std::uint64_t b) { return a == NodeCount{0, b}; }
  friend bool operator!=(NodeCount a, NodeCount b) { return !(a == b); }
  friend bool operator!=(NodeCount a, std::uint64_t b) { return !(a == b); }
};

/// Both give the decimal digits.
GRIDMATE_API std::string to_string(NodeCount count);
GRIDMATE_API std::ostream& operator<<(std::ostream& out, NodeCount count);

struct CountOptions {
  std::vector<std::string> moves{};  ///< in UCI notation, played first
  bool hash = true;                  ///< count equal positions once
  RunOptions run{};
};

/// The number of paths of `depth` legal moves.
GRIDMATE_API NodeCount perft(std::string_view fen, int depth, const CountOptions& options = {});

/// The same for many positions, which is faster than one by one.
GRIDMATE_API std::vector<NodeCount> perft_each(const std::vector<std::string>& fens, int depth,
                                               const CountOptions& options = {});

/// The paths that start with each legal move, by its name in UCI notation.
GRIDMATE_API std::map<std::string, NodeCount> divide(std::string_view fen, int depth,
                                                     const CountOptions& options = {});

/// In UCI notation, sorted. Of the options, `chess960` and `on_warning` apply.
GRIDMATE_API std::vector<std::string> legal_moves(std::string_view fen,
                                                  const RunOptions& options = {});

// Rows

/// These too mean what the command's flags do.
struct LabelRequest {
  std::vector<std::string> columns{};  ///< empty for the usual ones
  std::vector<std::string> tags{};
  std::string fen_column{};
  bool per_ply = false;
  bool unique = false;
  std::string winnability{};  ///< empty, "quick" or "full"
  std::optional<std::uint32_t> budget{};
  int mate = 0;
  std::optional<std::string> syzygy{};
  bool strict = false;
  Options options{};  ///< any other flag. These have the last word
  RunOptions run{};
};

/// One cell: std::monostate for a missing value. A text lasts as long as its Batch or a copy does.
using Value =
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string_view>;

/// Some rows, one after another. Copies share them.
class GRIDMATE_API Batch {
 public:
  struct Contents;
  explicit Batch(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::size_t size() const;

  /// These throw BadArgument if there is no such row or column.
  Value at(std::size_t row, std::size_t column) const;
  Value at(std::size_t row, std::string_view column) const;

 private:
  std::shared_ptr<const Contents> contents_;
};

/// What a job has seen. For perft, a record counts once for each of its depths.
struct Summary {
  std::uint64_t records = 0;
  std::uint64_t bad_records = 0;
  std::uint64_t rows = 0;
  std::uint64_t verified = 0;  ///< records on which the reference agrees
  std::string backend;
};

/// The rows of a job, which works a little ahead of its reader. Destroying it ends the job.
class GRIDMATE_API BatchReader {
 public:
  struct State;
  explicit BatchReader(std::unique_ptr<State> state);
  BatchReader(BatchReader&& other) noexcept;
  BatchReader& operator=(BatchReader&& other) noexcept;
  ~BatchReader();

  std::vector<std::string> columns() const;

  /// Gives nothing at the end. A failure is thrown after the rows that come before it.
  std::optional<Batch> next();

  /// In place of next(): writes all rows to a file, or to a folder of parts, as the command's -o
  /// does. An empty `format` goes by the extension.
  Summary save(const std::string& path, const std::string& format = {});

  /// Known once next() has reached the end.
  std::optional<Summary> summary() const;

 private:
  std::unique_ptr<State> state_;
};

/// Labels the games and positions in files and folders.
GRIDMATE_API BatchReader label_files(std::vector<std::string> paths,
                                     const LabelRequest& request = {});

/// Gives a row for each FEN or EPD text, whatever it holds.
GRIDMATE_API BatchReader label_fens(std::vector<std::string> fens,
                                    const LabelRequest& request = {});

/// The rows of `gridmate perft`, which needs no paths.
GRIDMATE_API BatchReader perft_rows(std::vector<std::string> paths, const Options& options,
                                    const RunOptions& run = {});

// Boards: see docs/boards.md

/// Numbers in C's order, on the host or on a GPU. Copies share them.
class GRIDMATE_API Array {
 public:
  struct Contents;
  explicit Array(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  const std::vector<std::size_t>& shape() const;
  std::size_t size() const;
  ElementType type() const;
  int gpu() const;  ///< or kHost

  /// On a GPU, it is ready for what is put into `stream` from now on, and is not used again before
  /// that is done. `stream` is a cudaStream_t, and must outlive the array.
  void* data(void* stream = nullptr) const;

  /// These wait for the GPU, and throw a BadArgument that its Boards have not thrown yet. `T` must
  /// be the type of the elements, or std::uint8_t for bool.
  void copy_to(void* host, ElementType as) const;
  template <class T>
  std::vector<T> to_vector() const {
    std::vector<T> values(size());
    copy_to(values.data(), ElementType::of<T>());
    return values;
  }

  /// Throws BadArgument unless it has one dimension.
  operator ArrayView() const;  // NOLINT(google-explicit-constructor)

 private:
  std::shared_ptr<const Contents> contents_;
};

struct BoardsOptions {
  std::string device = "cpu";      ///< or "cuda" for the current GPU, or "cuda:1"
  std::string move_space = "lc0";  ///< or "searchless" or "alphazero"
  bool chess960 = false;
  int threads = 0;                                       ///< of the CPU; 0 for one for each core
  std::function<void(const std::string&)> on_warning{};  ///< hears of repaired FENs
};

/// The names of the numbers that Boards::outcome() gives.
GRIDMATE_API std::vector<std::string_view> outcome_names();

/// A batch of games in progress, which stays on its device. Only fens() and uci() wait for a GPU.
/// What only a GPU can find wrong is thrown by them, or by the next Array that is copied.
class GRIDMATE_API Boards {
 public:
  struct State;
  explicit Boards(std::size_t count, const BoardsOptions& options = {});
  explicit Boards(std::vector<std::string> fens, const BoardsOptions& options = {});
  Boards(Boards&& other) noexcept;
  Boards& operator=(Boards&& other) noexcept;
  ~Boards();

  std::size_t size() const;
  int gpu() const;  ///< or kHost

  Array legal_mask() const;
  Array planes(std::string_view kind) const;  ///< "pieces", "lc0" or "alphazero"

  /// Plays a move on each board; -1 passes one over. An illegal move leaves its board as it was.
  void step(const ArrayView& move_index);

  /// A legal move for each board, or -1 where the game is over. It is the same on every device.
  Array random_moves(std::uint64_t seed) const;

  Array ended() const;    ///< bool
  Array outcome() const;  ///< std::int8_t
  Array result() const;   ///< float: 1 if White has won, 0 or -1; else NaN

  /// Those boards go back to their starts.
  void reset(const ArrayView& mask);

  /// New boards, with the histories of those. An index may repeat.
  Boards take(const ArrayView& indices) const;

  std::vector<std::string> fens() const;

  /// In both, an empty text stands for -1.
  std::vector<std::string> uci(const ArrayView& move_index) const;
  Array move_index(const std::vector<std::string>& ucis) const;

 private:
  explicit Boards(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace gridmate
