#pragma once

// From INPUT arguments to text: folders are walked, archives opened, compression undone and other
// encodings turned into UTF-8. Byte order marks and Latin-1 bytes are left in the text.

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "host/formats/bytes/buffers.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::formats {

class ArrowTable;
class Fens;
class InputFile;
class Unpacker;

/// One text or table: a file, standard input, or a member of an archive. Errors name it, and the
/// place.
class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}
  virtual ~Source() = default;

  /// The path as it was given, "-" for standard input, or "games.zip:member.pgn".
  const std::string& name() const { return name_; }

  /// For Parquet and Arrow, in place of a text.
  virtual std::shared_ptr<const ArrowTable> arrow_table() const { return nullptr; }

  /// Likewise for positions or games in memory.
  virtual const Fens* texts() const { return nullptr; }

  /// The next bytes, alone in one of `buffers`: about `size`, or a whole frame; none only at the
  /// end. It gives the bytes before any damage, and then throws.
  virtual Block read(const Buffers& buffers, std::size_t size) = 0;

  /// The size of a text that is an ordinary file just as it stands. Only these have read_at().
  virtual std::optional<std::uint64_t> plain_size() const = 0;

  /// Fills `buffer` from `offset`, falling short only at plain_size(). Any number of threads may
  /// call it at once, also after later sources were opened. Throws if the file has changed.
  virtual std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const = 0;

 private:
  std::string name_;
};

std::unique_ptr<Source> make_table_source(std::string name, std::shared_ptr<const ArrowTable> table,
                                          std::uint64_t file_size = 0,
                                          std::shared_ptr<const Fens> texts = nullptr);

/// What a text has before those of its records that are read.
struct Preceding {
  std::uint64_t records = 0;
  std::uint64_t lines = 0;
};

/// Which records of a text are wanted: those that start after byte `begin`, and no later than byte
/// `end`. The first record of all belongs to the extent that begins at 0.
struct Extent {
  std::uint64_t begin = 0;
  std::uint64_t end = std::numeric_limits<std::uint64_t>::max();
  Preceding preceding{};  ///< the records are numbered on from it
};

/// Texts, one after another.
class Sources {
 public:
  virtual ~Sources() = default;

  /// Opens the next source, or returns null after the last. read() on the one before must be over.
  virtual std::unique_ptr<Source> next() = 0;

  /// Null for all records. Its end may come to be known only as the source is read up to there.
  virtual const Extent* extent() const { return nullptr; }

  /// The share of the stored bytes read so far; unknown if a pipe is among them. Thread-safe.
  virtual std::optional<double> share_read() const = 0;
};

/// What is in memory, as the input of a job.
class OneSource final : public Sources {
 public:
  explicit OneSource(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  std::unique_ptr<Source> next() override { return std::move(source_); }
  std::optional<double> share_read() const override { return std::nullopt; }

 private:
  std::unique_ptr<Source> source_;
};

/// Scratch files with all that some pipes have given, by the names of those.
using PipeCopies = std::map<std::string, std::shared_ptr<const system::DiskFile>>;

/// Empties the pipes among the arguments, so that they can be read twice.
PipeCopies copy_pipes(const std::vector<std::string>& arguments, const std::string& scratch,
                      const JobContext& context);

/// The sources that a list of files, folders and "-" stands for, in order.
class Inputs final : public Sources {
 public:
  /// Throws at once if an argument is missing or unreadable, or is a folder with nothing to read.
  /// `encoding` is as for an Unpacker.
  explicit Inputs(const std::vector<std::string>& arguments, std::string encoding = {},
                  PipeCopies copies = {});
  ~Inputs() override;

  std::unique_ptr<Source> next() override;

  /// The arguments, with each folder replaced by its files.
  const std::vector<std::string>& paths() const { return paths_; }

  /// Whether rows need a `source` column to tell where they come from.
  bool has_several_sources() const { return has_several_sources_; }

  std::optional<double> share_read() const override;

  /// Files in folders and archives that were passed over for their names, such as README.md.
  const std::vector<std::string>& skipped() const { return skipped_; }

 private:
  void open_next_file();

  std::vector<std::string> skipped_;
  std::vector<std::string> paths_;
  std::string encoding_;
  PipeCopies copies_;
  bool has_several_sources_ = false;
  std::size_t opened_ = 0;
  std::unique_ptr<Unpacker> unpacker_;

  std::uint64_t total_size_;  ///< 0 if it is not known
  mutable std::mutex progress_mutex_;
  std::uint64_t size_of_earlier_files_ = 0;
  std::shared_ptr<InputFile> file_;
};

/// A guess at some inputs, made without reading them.
struct LikelyText {
  double bytes = 0;
  double unpacking_seconds = 0;  ///< of one thread
  double in_order_seconds = 0;   ///< the part of those that only one thread can do
};

/// Of files, folders and "-". A pipe is taken to be endless plain text.
LikelyText likely_text(const std::vector<std::string>& inputs);

}  // namespace gridmate::formats
