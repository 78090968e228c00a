#include "host/formats/input.hpp"
#include <sys/stat.h>
#include <algorithm>
#include <filesystem>
#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/decoders.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/formats/bytes/unpacker.hpp"

namespace gridmate::formats {
namespace {

/// The status of a regular file, which standard input may be.
std::optional<struct stat> regular_file(const std::string& path) {
  struct stat status {};
  const int result = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  return result == 0 && S_ISREG(status.st_mode) ? std::optional(status) : std::nullopt;
}

std::uint64_t total_size(const std::vector<std::string>& paths) {
  std::uint64_t total = 0;
  for (const std::string& path : paths) {
    const auto status = regular_file(path);
    if (!status) return 0;
    total += static_cast<std::uint64_t>(status->st_size);
  }
  return total;
}

/// Only a zip file tells that before it has been read.
bool is_archive_of_one(const std::string& path) {
  const auto members = path != "-" && regular_file(path) ? list_zip(path) : std::nullopt;
  std::vector<std::string> ignored;
  return members && std::ranges::count_if(*members, [&](const std::string& member) {
                      return is_wanted(member, member, ignored);
                    }) <= 1;
}

}  // namespace

PipeCopies copy_pipes(const std::vector<std::string>& arguments, const std::string& scratch,
                      const JobContext& context) {
  PipeCopies copies;
  std::vector<std::string> skipped;
  std::string block(std::size_t{1} << 20, '\0');
  for (const std::string& path : list_files(arguments, skipped)) {
    if (path != "-" && regular_file(path)) continue;
    InputFile pipe(path);
    if (pipe.size()) continue;
    const auto copy = std::make_shared<system::DiskFile>(system::DiskFile::scratch(scratch));
    for (std::size_t size = 0; (size = pipe.read_some(block)) > 0; context.advance({}))
      copy->append({block.data(), size});
    copies.emplace(path, copy);
  }
  return copies;
}

Inputs::Inputs(const std::vector<std::string>& arguments, std::string encoding, PipeCopies copies)
    : paths_(list_files(arguments, skipped_)),
      encoding_(std::move(encoding)),
      copies_(std::move(copies)),
      total_size_(total_size(paths_)) {
  open_next_file();
  has_several_sources_ = paths_.size() > 1 || (unpacker_ && unpacker_->is_archive() &&
                                               !is_archive_of_one(paths_.front()));
}

Inputs::~Inputs() = default;

std::unique_ptr<Source> Inputs::next() {
  for (; unpacker_; open_next_file()) {
    if (std::unique_ptr<Source> source = unpacker_->next()) return source;
  }
  return nullptr;
}

std::optional<double> Inputs::share_read() const {
  if (total_size_ == 0) return std::nullopt;
  const std::lock_guard lock(progress_mutex_);
  const std::uint64_t done = size_of_earlier_files_ + file_->position();
  return std::min(1.0, static_cast<double>(done) / static_cast<double>(total_size_));
}

void Inputs::open_next_file() {
  unpacker_.reset();
  if (opened_ == paths_.size()) return;
  const std::string& path = paths_[opened_++];
  const auto copy = copies_.find(path);
  const auto file =
      std::make_shared<InputFile>(copy != copies_.end() ? copy->second->path_while_open() : path);
  unpacker_ = std::make_unique<Unpacker>(path, stream_from_file(file), skipped_, file, encoding_);
  const std::lock_guard lock(progress_mutex_);
  size_of_earlier_files_ += file_ ? file_->size().value_or(0) : 0;
  file_ = file;
}

LikelyText likely_text(const std::vector<std::string>& inputs) {
  constexpr double kEndless = 1e15;
  constexpr double kCompressionRatio = 5;
  constexpr double kUnpackedBytesASecond = 1e9;  // by zstd; no other is faster

  LikelyText text;
  std::vector<std::string> skipped;
  for (const std::string& path : list_files(inputs, skipped)) {
    std::error_code is_no_file;
    const auto size = static_cast<double>(
        std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, is_no_file));
    const std::string extension = extension_of(path);
    const Codec* codec = codec_for_extension(extension);
    if (is_no_file || (codec == nullptr && extension != ".zip" && extension != ".parquet")) {
      text.bytes += is_no_file ? kEndless : size;
      continue;
    }
    const double seconds = kCompressionRatio * size / kUnpackedBytesASecond;
    const bool is_shared = extension == ".parquet" || (codec == &kZstd && has_short_frames(path));
    text.bytes += kCompressionRatio * size;
    text.unpacking_seconds += seconds;
    text.in_order_seconds += is_shared ? 0 : seconds;
  }
  return text;
}

}  // namespace gridmate::formats
