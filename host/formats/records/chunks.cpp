#include "host/formats/records/chunks.hpp"

#include "core/error.hpp"
#include "host/formats/arrow/chunker.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/tables/table_format.hpp"
#include "host/system/wording.hpp"

namespace gridmate::formats {
namespace {

/// How far past its target the search for a cut looks at first.
constexpr std::size_t kFirstProbe = std::size_t{4} << 10;

/// The least that is asked of a stream, and that is worth a chunk at the end of its block.
constexpr std::size_t kLeastBlock = std::size_t{64} << 10;

/// Whether the first `size` bytes can be parsed where they are, while another thread parses the
/// rest. A parser closes its last line, turns each lone "\r" into "\n", and reads past its end.
bool can_share_a_buffer(std::string_view text, std::size_t size) {
  if (size == text.size()) return true;
  std::string after(text.substr(size, ByteBuffer::kPadding + 1));
  normalise_line_ends(after);
  return text.substr(0, size).ends_with('\n') && after.size() > ByteBuffer::kPadding &&
         after.starts_with(text.substr(size, ByteBuffer::kPadding));
}

}  // namespace

RecordBatch Chunk::empty_batch() const {
  RecordBatch batch{.source = source->name(),
                    .opens_source = opens_source,
                    .tags = std::vector(tag_count, Column(Type::kText))};
  const TableFormat* const table = format ? format->as_table() : nullptr;
  if (table == nullptr) return batch;
  batch.storage.push_back(format);  // it has the names of listed tags
  const std::vector<TableLayout::Slot>& slots = table->layout().slots;
  for (std::size_t tag = 0; tag < 64 && plain::kRoles + tag < slots.size(); ++tag) {
    if (slots[plain::kRoles + tag].column) batch.tags_in_table |= std::uint64_t{1} << tag;
  }
  return batch;
}

void Chunk::load() {
  if (text.buffer) return;
  text = buffers.take(size);
  source->read_at(offset, text.bytes);
}

bool Chunk::load_lines() {
  load();
  normalise_line_ends(text.bytes);
  const bool open_line = !lines_only && !text.view().ends_with('\n');
  if (open_line) {
    text.bytes = {text.bytes.data(), size + 1};
    text.bytes.back() = '\n';
  }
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
  if (passed_over > 0) {
    batch.holds_games = true;
    batch.passed_over = batch.line_count = passed_over;
    return batch;
  }
  if (gather) {
    format->as_table()->read(gather(), batch);
    return batch;
  }
  const bool open_line = load_lines();
  batch.text = text.view();
  batch.storage.emplace_back(std::exchange(text, {}).buffer);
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

Chunker::Chunker(std::shared_ptr<Source> source, const ReadOptions& options, ChunkBytes chunk_bytes,
                 const Extent* extent, Buffers buffers)
    : source_(std::move(source)),
      extent_(extent),
      buffers_(std::move(buffers)),
      chunk_bytes_(chunk_bytes.of_games),
      tag_count_(options.tags.size()),
      end_(source_->plain_size()) {
  try {
    const std::shared_ptr<const ArrowTable> table = source_->arrow_table();
    const Fens* const texts = source_->texts();
    const std::string sample(table || texts != nullptr ? "" : peek(0, kSampleBytes));
    const auto recognise_with = [&](const ReadOptions& wanted) {
      if (texts != nullptr) return recognise_texts(*texts, wanted);
      return table ? recognise_arrow(table, extent_, wanted) : recognise(sample, wanted);
    };
    ReadOptions wanted = options;
    if (options.all_cells) wanted.cells = recognise_with(options).column_names;
    take_over(recognise_with(wanted), sample, chunk_bytes);
  } catch (const Error& error) {
    throw Failure(diagnostic_of(error).at({source_->name()}));
  }
  if (extent_ != nullptr && extent_->begin > 0) {
    notes.clear();
    if (!special_) skip_to_extent();
  }
}

void Chunker::take_over(Recognition recognition, std::string_view sample, ChunkBytes chunk_bytes) {
  format_ = std::move(recognition.format);
  chunk_bytes_ = chunk_bytes.of(format_->holds_games());
  column_names_ = std::move(recognition.column_names);
  std::string_view records = sample;
  for (std::size_t line = 0; line < recognition.header_lines; ++line) take_line(records);
  header_bytes_ = sample.size() - records.size();
  if (recognition.title_lines > 0) {
    notes.push_back(source_->name() + ": skipped " +
                    system::counted(recognition.title_lines, "line") + " above the " +
                    (column_names_.empty() ? "first game" : "header"));
  }
  if (const TableFormat* table = format_->as_table()) recognition.note += table->layout().note;
  if (!recognition.note.empty()) notes.push_back(source_->name() + ": " + recognition.note);
  if (recognition.make_chunker) {
    special_ =
        recognition.make_chunker({.source = source_, .format = format_, .tag_count = tag_count_},
                                 std::bind_front(&Chunker::read_on, this), chunk_bytes_);
  }
}

std::string_view Chunker::read_on(std::uint64_t offset, std::size_t size) {
  constexpr std::size_t kLeast = 4;  // a byte order mark comes whole
  skip_to(offset);
  // The byte after a "\r" tells whether that ends a line.
  const std::string_view bytes =
      peek(offset, std::max(size, kLeast) + 1).substr(0, std::max(size, kLeast));
  if (bytes.empty() && damage_) std::rethrow_exception(damage_);
  return bytes;
}

std::optional<Chunk> Chunker::next() {
  std::optional<Chunk> chunk = cut_next();
  if (chunk && !std::exchange(has_opened_, true))
    chunk->opens_source = extent_ != nullptr ? extent_->preceding : Preceding{};
  return chunk;
}

std::optional<Chunk> Chunker::cut_next() {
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
  skip_to(find_cut(std::max(extent_->begin, header_bytes_)));
  while (within_record_ && start_ <= extent_end()) skip_to(find_cut(next_target()));
  within_record_ = false;  // the extent in which a record starts counts all its lines
}

std::uint64_t Chunker::extent_end() const {
  return std::max((extent_ != nullptr ? *extent_ : Extent{}).end, header_bytes_);
}

/// Where the search for the next cut starts.
std::uint64_t Chunker::next_target() {
  if (within_record_) return start_ + kLookBehind;
  std::size_t size = chunk_bytes_;
  if (!source_->plain_size()) {
    // A cut near the end of a block leaves little to be copied before the next one. Nor does it
    // pass the end of an extent that a stream learns only by reading.
    const std::size_t sight = kFirstProbe + format_->look_ahead();
    read_ahead(std::min(size, kLeastBlock) + sight, size + sight);
    if (!end_) size = std::min(size, pending_.size() - sight);
  }
  return std::min(start_ + size, extent_end());
}

/// A copy of the text at `offset`, with its line ends normalised. It is short only at the end.
std::string_view Chunker::peek(std::uint64_t offset, std::size_t size) {
  window_.clear();
  if (source_->plain_size()) {
    char* const room = window_.room(size);
    if (offset < end_) window_.commit(room + source_->read_at(offset, {room, size}));
  } else {
    const std::size_t skipped = offset - start_;
    read_ahead(skipped + size, skipped + size);
    if (skipped < pending_.size()) window_.append(pending_.view().substr(skipped, size));
  }
  normalise_line_ends({window_.room(0) - window_.size(), window_.size()});
  return window_.view();
}

/// Until `least` bytes are pending, asks for as many as would make them `wanted`.
void Chunker::read_ahead(std::size_t least, std::size_t wanted) {
  while (!end_ && pending_.size() < least) {
    pending_ = buffers_.copy(pending_.view());  // so that its buffer can take the next block
    Block block = read_block(std::max(wanted - pending_.size(), kLeastBlock));
    if (block.empty()) {
      end_ = start_ + pending_.size();
    } else {
      pending_ = buffers_.join(pending_.view(), std::move(block));
    }
  }
}

/// Damage ends the text, and is kept for later.
Block Chunker::read_block(std::size_t size) {
  try {
    return source_->read(buffers_, size);
  } catch (const Error&) {
    damage_ = std::current_exception();
    return {};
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
  Chunk chunk{.source = source_,
              .format = format_,
              .offset = start_,
              .size = end - start_,
              .tag_count = tag_count_,
              .lines_only = lines_only,
              .cut_short = within_record_,
              .buffers = buffers_};
  if (!source_->plain_size()) {
    chunk.text = can_share_a_buffer(pending_.view(), chunk.size)
                     ? Block{pending_.buffer, pending_.bytes.first(chunk.size)}
                     : buffers_.copy(pending_.view().substr(0, chunk.size));
  }
  skip_to(end);
  return chunk;
}

void Chunker::skip_to(std::uint64_t offset) {
  if (!source_->plain_size()) pending_.drop_first(offset - start_);
  start_ = offset;
}

std::optional<Chunk> InputChunks::next() {
  for (;;) {
    std::optional<Chunk> chunk = chunker_ ? chunker_->next() : std::nullopt;
    if (chunker_) std::ranges::move(std::exchange(chunker_->notes, {}), std::back_inserter(notes_));
    if (chunk) return chunk;
    chunker_.reset();
    const std::shared_ptr<Source> source = inputs_.next();
    if (!source) return std::nullopt;
    chunker_.emplace(source, options_, chunk_bytes_, inputs_.extent(), buffers_);
  }
}

}  // namespace gridmate::formats
