#include "host/formats/records/slice.hpp"

#include <algorithm>

#include "host/formats/arrow/file.hpp"
#include "host/formats/bytes/decoders.hpp"
#include "host/formats/bytes/zstd_frames.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {
namespace {

using File = std::shared_ptr<InputFile>;

/// As much as tells the format of a text.
std::string sample_of(std::unique_ptr<ByteStream> bytes) {
  return std::string(Reader(std::move(bytes)).look_ahead(kSampleBytes).substr(0, kSampleBytes));
}

std::unique_ptr<ByteStream> text_of_frames(const File& file, std::uint64_t begin,
                                           std::uint64_t end) {
  return decompress(kZstd, Reader(stream_from_file(file, begin, end)), begin);
}

std::vector<std::uint64_t> even_cuts(std::uint64_t total, std::uint64_t size) {
  const std::uint64_t count = (total - 1) / size + 1;
  std::vector<std::uint64_t> cuts;
  for (std::uint64_t i = 1; i < count; ++i) {
    cuts.push_back(i * (total / count) + std::min(i, total % count));
  }
  return cuts;
}

/// The first slice holds all of the sample, so no other can start within a table's header.
std::vector<std::uint64_t> cuts_between_frames(const File& file, std::uint64_t size) {
  // Most files are one frame, and finding that out should not take a pass over a large one.
  constexpr std::uint64_t kLongestFrame = std::uint64_t{1} << 30;
  ZstdHeaders headers(*file);
  std::vector<std::uint64_t> cuts;
  std::size_t text = 0;
  for (std::uint64_t frame = 0;;) {
    const std::optional<ZstdFrame> found = headers.frame_at(frame, frame + kLongestFrame);
    if (!found || found->end >= file->size()) return cuts;
    if (text < kSampleBytes) text += sample_of(text_of_frames(file, frame, found->end)).size();
    frame = found->end;
    if (text >= kSampleBytes && frame - (cuts.empty() ? 0 : cuts.back()) >= size) {
      cuts.push_back(frame);
    }
  }
}

std::vector<std::uint64_t> cuts_between_groups(const File& file, ArrowFileKind kind,
                                               std::uint64_t size) {
  const std::size_t groups =
      open_arrow_file(kind, Reader(stream_from_file(file)), file)->group_count();
  std::vector<std::uint64_t> cuts;
  for (std::size_t group = 1; group < groups; ++group) {
    const std::uint64_t offset = offset_of_group(group, groups, file->size().value_or(0));
    if (offset - (cuts.empty() ? 0 : cuts.back()) >= size) cuts.push_back(offset);
  }
  return cuts;
}

std::vector<std::uint64_t> find_cuts(const File& file, std::uint64_t size,
                                     const ReadOptions& options, bool is_encoded) {
  const std::uint64_t total = file->size().value_or(0);
  if (total <= size) return {};
  const std::string start = sample_of(stream_from_file(file));
  if (const auto kind = arrow_file_kind(start)) return cuts_between_groups(file, *kind, size);
  if (is_encoded) return {};
  const bool is_zstd = kZstd.starts(start);
  std::string text = is_zstd ? sample_of(text_of_frames(file, 0, total)) : start;
  if (!is_bare_text(text)) return {};
  normalise_line_ends(text);
  if (recognise(text, options).make_chunker) return {};
  return is_zstd ? cuts_between_frames(file, size) : even_cuts(total, size);
}

/// The text of a slice of frames, and then of all later ones, for the rest of its last record. The
/// file's sample comes first, since that tells the format.
///
/// A boundary depends on the text before it, which the next slice does not have. So each extent
/// lags behind its frames by that much.
class FrameSlice final : public BlockStream {
 public:
  FrameSlice(const File& file, const Slice& slice, Extent& extent)
      : sample_(stream_from_memory(
            slice.begin == 0 ? "" : sample_of(text_of_frames(file, 0, slice.file_size)))),
        own_(decompress_zstd(file, slice.begin, slice.end)),
        later_(text_of_frames(file, slice.end, slice.file_size)),
        extent_(extent) {
    if (slice.begin > 0) extent_.begin = kSampleBytes + kLookBehind;
  }

 private:
  Block next_block(const Buffers& buffers, std::size_t size) override {
    if (Block block = sample_.read_block(buffers, kSampleBytes); !block.empty()) return block;
    if (Block block = own_.read_block(buffers, size); !block.empty()) return block;
    extent_.end = sample_.position() + own_.position() + kLookBehind;
    return later_.read_block(buffers, std::max<std::size_t>(later_.position(), kSampleBytes));
  }

  Reader sample_;
  Reader own_;
  Reader later_;
  Extent& extent_;
};

}  // namespace

std::vector<Slice> cut_into_slices(const std::string& path, std::uint64_t size,
                                   const ReadOptions& options, const std::string& encoding) {
  const auto file = std::make_shared<InputFile>(path);
  const std::uint64_t total = file->size().value_or(0);
  std::vector<Slice> slices = {{path, total, 0, total, file->modified(), encoding}};
  try {
    for (const std::uint64_t cut : find_cuts(file, size, options, !encoding.empty())) {
      slices.back().end = cut;
      slices.push_back({path, total, cut, total, file->modified(), encoding});
    }
  } catch (const Error& error) {
    throw Failure(diagnostic_of(error).at({path}));
  }
  return slices;
}

SliceSources::SliceSources(const Slice& slice)
    : slice_(slice), file_(std::make_shared<InputFile>(slice.path)) {
  if (file_->size().value_or(0) != slice.file_size || file_->modified() != slice.modified) {
    throw Error(slice.path + " has changed since the job began");
  }
  extent_.preceding = slice.preceding;
  if (!slice.is_whole_file()) {
    if (kZstd.starts(sample_of(stream_from_file(file_)))) {
      frames_ =
          make_text_source(slice.path, Reader(std::make_unique<FrameSlice>(file_, slice, extent_)));
      return;
    }
    extent_ = {slice.begin, slice.end, slice.preceding};
  }
  unpacker_.emplace(slice.path, stream_from_file(file_), skipped_, file_, slice.encoding);
}

std::optional<double> SliceSources::share_read() const {
  const std::uint64_t done = std::clamp(file_->position(), slice_.begin, slice_.end) - slice_.begin;
  return done == 0 ? 0 : static_cast<double>(done) / static_cast<double>(slice_.size());
}

std::unique_ptr<Source> SliceSources::next() {
  return unpacker_ ? unpacker_->next() : std::move(frames_);
}

}  // namespace gridmate::formats
