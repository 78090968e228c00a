#include "host/formats/records/chunks.hpp"

#include "core/error.hpp"
#include "host/formats/arrow/chunker.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/tables/table_format.hpp"
#include "host/system/wording.hpp"

namespace gridmate::formats {
namespace {

/// How far past its target the search for a cut looks at first.
constexpr std::size_t kFirstProbe = std::size_t{4} << 10;

void load(const Source& source, std::uint64_t offset, std::size_t size, ByteBuffer& into) {
  char* room = into.room(size);
  into.commit(room + source.read_at(offset, {room, size}));
}

void normalise(ByteBuffer& text) {
  const std::size_t size = text.size();
  normalise_line_ends({text.room(0) - size, size});
}

}  // namespace

RecordBatch Chunk::empty_batch() const {
  return {.source = source->name(),
          .opens_source = offset == 0,
          .tags = std::vector(tag_count, Column(Type::kText))};
}

void Chunk::copy_to(char* out) const {
  if (source->plain_size()) {
    source->read_at(offset, {out, size});
  } else {
    text.view().copy(out, size);
  }
}

bool Chunk::load_lines() {
  if (source->plain_size()) load(*source, offset, size, text);
  normalise(text);
  const bool open_line = !lines_only && !text.view().ends_with('\n');
  if (open_line) text.append("\n");
  return open_line;
}

Cells Chunk::take_cells() {
  if (gather) return std::exchange(gather, {})();
  const bool open_line = load_lines();
  Cells rows = format->as_table()->gather(text.view());
  rows.lines.back() -= open_line;
  text = {};
  return rows;
}

RecordBatch Chunk::parse(bool plain_first) && {
  RecordBatch batch = empty_batch();
  batch.plain_first = plain_first;
  if (gather) {
    format->as_table()->read(gather(), batch);
    return batch;
  }
  const bool open_line = load_lines();
  batch.text = batch.storage.emplace_back(std::make_shared<ByteBuffer>(std::move(text)))->view();
  if (!lines_only) {
    format->parse(batch, batch.text);
    batch.line_count -= open_line;
    // Rows whose quotes hide every boundary are not too long one by one, but what follows is lost.
    if (cut_short &&
        (batch.records.empty() || batch.records.back().errors != Diagnostics{too_long_error()})) {
      batch.add_error(too_long_error(), batch.line_count);
    }
  } else {
    batch.line_count = count_lines(batch.text);
  }
  return batch;
}

Chunker::Chunker(std::shared_ptr<Source> source, const ReadOptions& options,
                 std::size_t chunk_bytes, const Extent* extent)
    : source_(std::move(source)),
      extent_(extent),
      chunk_bytes_(chunk_bytes),
      tag_count_(options.tags.size()),
      end_(source_->plain_size()) {
  try {
    const std::shared_ptr<const ArrowTable> table = source_->arrow_table();
    const std::string sample(table ? "" : peek(0, kSampleBytes));
    const auto recognise_with = [&](const ReadOptions& wanted) {
      return table ? recognise_arrow(table, extent_, wanted) : recognise(sample, wanted);
    };
    ReadOptions wanted = options;
    if (options.all_cells) wanted.cells = recognise_with(options).column_names;
    take_over(recognise_with(wanted), sample);
  } catch (const Error& error) {
    throw Failure(diagnostic_of(error).at({source_->name()}));
  }
  if (extent_ != nullptr && extent_->begin > 0) {
    notes.clear();
    if (!special_) skip_to_extent();
  }
}

void Chunker::take_over(Recognition recognition, std::string_view sample) {
  format_ = std::move(recognition.format);
  column_names_ = std::move(recognition.column_names);
  std::string_view records = sample;
  for (std::size_t line = 0; line < recognition.header_lines; ++line) take_line(records);
  header_bytes_ = sample.size() - records.size();
  if (recognition.title_lines > 0) {
    notes.push_back(source_->name() + ": skipped " +
                    system::counted(recognition.title_lines, "line") + " above the " +
                    (column_names_.empty() ? "first game" : "header"));
  }
  if (!recognition.note.empty()) notes.push_back(source_->name() + ": " + recognition.note);
  if (recognition.make_chunker) {
    special_ =
        recognition.make_chunker({.source = source_, .format = format_, .tag_count = tag_count_},
                                 std::bind_front(&Chunker::read_on, this), chunk_bytes_);
  }
}

std::string_view Chunker::read_on(std::uint64_t offset, std::size_t size) {
  constexpr std::size_t kLeast = 4;  // a byte order mark comes whole
  if (!source_->plain_size()) take(offset, true);
  // The byte after a "\r" tells whether that ends a line.
  const std::string_view bytes =
      peek(offset, std::max(size, kLeast) + 1).substr(0, std::max(size, kLeast));
  if (bytes.empty() && damage_) std::rethrow_exception(damage_);
  return bytes;
}

std::optional<Chunk> Chunker::next() {
  if (special_) {
    std::optional<Chunk> chunk = special_->next();
    std::ranges::move(std::exchange(special_->notes, {}), std::back_inserter(notes));
    return chunk;
  }
  if (start_ < header_bytes_) return take(header_bytes_, true);
  if (start_ > extent_end() && !within_record_) return std::nullopt;
  const bool lines_only = within_record_;
  std::uint64_t cut = find_cut(next_target());
  if (damage_ && cut == end_) cut = lines_only ? start_ : last_boundary();
  if (cut > start_) return take(cut, lines_only);
  if (damage_) std::rethrow_exception(damage_);
  return std::nullopt;
}

/// Finds the same boundary that ends the extent before this one.
void Chunker::skip_to_extent() {
  take(find_cut(std::max(extent_->begin, header_bytes_)), true);
  while (within_record_ && start_ <= extent_end()) take(find_cut(next_target()), true);
  within_record_ = false;  // the extent in which a record starts counts all its lines
}

std::uint64_t Chunker::extent_end() const {
  return std::max((extent_ != nullptr ? *extent_ : Extent{}).end, header_bytes_);
}

/// Where the search for the next cut starts.
std::uint64_t Chunker::next_target() {
  if (within_record_) return start_ + kLookBehind;
  if (extent_ != nullptr) peek(start_ + chunk_bytes_, 1);  // a stream may learn its extent by this
  return std::min(start_ + chunk_bytes_, extent_end());
}

/// A copy of the text at `offset`, with its line ends normalised. It is short only at the end.
std::string_view Chunker::peek(std::uint64_t offset, std::size_t size) {
  window_.clear();
  if (source_->plain_size()) {
    if (offset < end_) load(*source_, offset, size, window_);
  } else {
    const std::size_t skipped = offset - start_;
    read_ahead(skipped + size);
    if (skipped < pending_.size()) window_.append(pending_.view().substr(skipped, size));
  }
  normalise(window_);
  return window_.view();
}

void Chunker::read_ahead(std::size_t size) {
  try {
    while (!end_ && pending_.size() < size) {
      const std::size_t wanted = size - pending_.size();
      char* room = pending_.room(wanted);
      const std::size_t count = source_->read({room, wanted});
      pending_.commit(room + count);
      if (count == 0) end_ = start_ + pending_.size();
    }
  } catch (const Error&) {
    damage_ = std::current_exception();
    end_ = start_ + pending_.size();
  }
}

/// The first boundary after `target`. If the record there is too long, a place within it, with
/// enough of it before for the parser to see that, and enough after to go on looking.
std::uint64_t Chunker::find_cut(std::uint64_t target) {
  const std::size_t behind = std::min<std::uint64_t>(target - start_, kLookBehind);
  const std::uint64_t origin = target - behind;
  const std::size_t ahead = format_->look_ahead();
  within_record_ = false;
  for (std::size_t probe = kFirstProbe;;
       probe = std::min(4 * probe, kMaxRecordBytes + kSampleBytes)) {
    const std::size_t trusted = behind + probe;
    const std::string_view window = peek(origin, trusted + ahead);
    if (window.size() <= behind) return end_.value_or(start_);
    const std::size_t boundary = format_->next_boundary(window, behind);
    if (boundary <= trusted || window.size() < trusted + ahead) return origin + boundary;
    if (probe > kMaxRecordBytes) {
      within_record_ = true;
      const std::size_t cut = trusted - kLookBehind - 1;
      return origin + cut - (window[cut - 1] == '\r');
    }
  }
}

/// Where the record starts that the damage has cut short.
std::uint64_t Chunker::last_boundary() {
  const std::string_view rest = peek(start_, pending_.size());
  std::size_t last = 0;
  for (std::size_t at = 0; at < rest.size(); at = format_->next_boundary(rest, at)) last = at;
  return start_ + last;
}

Chunk Chunker::take(std::uint64_t end, bool lines_only) {
  Chunk chunk{source_, format_, start_, end - start_, {}, tag_count_, lines_only, within_record_};
  if (!source_->plain_size()) {
    std::swap(chunk.text, pending_);
    pending_.append(chunk.text.view().substr(chunk.size));
    chunk.text.commit(chunk.text.data() + chunk.size);
  }
  start_ = end;
  return chunk;
}

std::optional<Chunk> InputChunks::next() {
  for (;;) {
    std::optional<Chunk> chunk = chunker_ ? chunker_->next() : std::nullopt;
    if (chunker_) std::ranges::move(std::exchange(chunker_->notes, {}), std::back_inserter(notes_));
    if (chunk) return chunk;
    chunker_.reset();
    const std::shared_ptr<Source> source = inputs_.next();
    if (!source) return std::nullopt;
    chunker_.emplace(source, options_, chunk_bytes_, inputs_.extent());
  }
}

}  // namespace gridmate::formats
