// Each column of a Parquet file is a column stream, and its pieces are runs of pages, so that all
// threads can share one row group. Finding the pages takes no decompression. To decode a run, Arrow
// is shown the file with the pages before that run cut out.

#include <arrow/array/builder_base.h>
#include <arrow/scalar.h>
#include <arrow/util/config.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/page_index.h>
#include <parquet/statistics.h>

#include "host/formats/arrow/files/file_table.hpp"

namespace gridmate::formats {
namespace {

constexpr std::int64_t kRunBytes = 256 << 10;
constexpr std::int64_t kBytesPerValue = 8;  ///< once decoded, whatever it took in its page

/// A page of lists may start within a row, so they are decoded from the start of their group. Past
/// this size that is done in steps, by the thread that asks for the pieces.
constexpr std::int64_t kMostListBytes = 8 << 20;

/// Some rows of one column in one group.
struct Run {
  int group = 0;
  int column = 0;
  std::int64_t rows = 0;
  std::int64_t cut_at = 0;  ///< where the bytes lie that its reader must not see
  std::int64_t cut_size = 0;
  bool keeps_dictionary = false;  ///< or a long value would be copied for each row that has it
};

bool is_from_dictionary(const parquet::DataPage& page) {
  return page.encoding() == parquet::Encoding::RLE_DICTIONARY ||
         page.encoding() == parquet::Encoding::PLAIN_DICTIONARY;
}

std::int64_t start_of(const parquet::ColumnChunkMetaData& chunk) {
  const std::int64_t dictionary = chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : 0;
  const std::int64_t data = chunk.data_page_offset();
  return dictionary > 0 && dictionary < data ? dictionary : data;
}

/// Cuts the pages of a column that is not nested into runs.
class PageWalk {
 public:
  PageWalk(const ArrowFileBytes& bytes, const parquet::ColumnChunkMetaData& chunk,
           [[maybe_unused]] const parquet::ColumnDescriptor& leaf)
      : file_(std::make_shared<Bytes>(bytes)), start_(start_of(chunk)) {
    PARQUET_THROW_NOT_OK(file_->Seek(start_));
    const parquet::ReaderProperties properties(arrow::system_memory_pool());
#if ARROW_VERSION_MAJOR >= 25
    pages_ = parquet::PageReader::Open(file_, chunk.num_values(),
                                       parquet::Compression::UNCOMPRESSED, properties, leaf);
#else
    pages_ = parquet::PageReader::Open(file_, chunk.num_values(),
                                       parquet::Compression::UNCOMPRESSED, properties);
#endif
    step();
    if (page_ && page_->type() == parquet::PageType::DICTIONARY_PAGE) {
      dictionary_bytes_ = page_->size();
      step();
    }
    first_data_ = page_start_;
  }

  /// Fills in the next run, and returns about how much it holds. It has no rows at the end.
  std::int64_t take(Run& run) {
    run.rows = 0;
    run.keeps_dictionary = page_ && is_from_dictionary(data_page());
    run.cut_at = run.keeps_dictionary ? first_data_ : start_;
    run.cut_size = page_start_ - run.cut_at;
    // Each run decodes the dictionary again, which must not outweigh it.
    const std::int64_t shared = run.keeps_dictionary ? dictionary_bytes_ : 0;
    std::int64_t bytes = 0;
    for (; page_ && is_from_dictionary(data_page()) == run.keeps_dictionary &&
           bytes < std::max(kRunBytes, shared);
         step()) {
      run.rows += data_page().num_values();
      bytes += data_page().uncompressed_size() + kBytesPerValue * data_page().num_values();
    }
    return shared + bytes;
  }

  bool has_ended() const { return !page_; }

 private:
  void step() {
    page_start_ = file_->Tell().ValueOr(0);
    page_ = pages_->NextPage();
  }

  const parquet::DataPage& data_page() const {
    const auto* page = dynamic_cast<const parquet::DataPage*>(page_.get());
    if (page == nullptr) throw parquet::ParquetException("a column has two dictionaries");
    return *page;
  }

  std::shared_ptr<Bytes> file_;
  std::int64_t start_;
  std::unique_ptr<parquet::PageReader> pages_;
  std::shared_ptr<parquet::Page> page_;  ///< the first that is in no run yet
  std::int64_t page_start_ = 0;
  std::int64_t first_data_ = 0;
  std::int64_t dictionary_bytes_ = 0;
};

class ParquetTable final : public FileTable {
 public:
  explicit ParquetTable(const ArrowFileBytes& file) : FileTable("Parquet", file) {
    whole_ = open(file, {});
    metadata_ = whole_->parquet_reader()->metadata();
    std::shared_ptr<arrow::Schema> schema;
    require(whole_->GetSchema(&schema));
    set_schema(*schema);
    if (guarded([this] { return has_another_file_before_it(); })) fail_as_joined();
  }

  std::size_t group_count() const override { return metadata_->num_row_groups(); }

  std::vector<ColumnStream> read(GroupRange groups,
                                 const std::vector<int>& columns) const override {
    std::vector<ColumnStream> column_streams;
    column_streams.reserve(columns.size());
    for (const int column : columns) {
      column_streams.emplace_back([this, groups, column, of_group = ColumnStream()]() mutable {
        return guarded([&] {
          std::optional<ArrowPiece> piece;
          while (!(of_group && (piece = of_group())) && groups.first < groups.end)
            of_group = read_group({static_cast<int>(groups.first++), column});
          return piece;
        });
      });
    }
    return column_streams;
  }

  std::optional<ColumnStatistics> statistics(std::size_t number, int column) const override {
    return guarded([&] {
      const auto group = metadata_->RowGroup(static_cast<int>(number));
      const parquet::arrow::SchemaField& field = whole_->manifest().schema_fields[column];
      const auto known =
          field.is_leaf() ? group->ColumnChunk(field.column_index)->statistics() : nullptr;
      ColumnStatistics found{group->num_rows()};
      if (!known || !known->HasNullCount()) return found;
      found.has_nulls = known->null_count() > 0;
      std::shared_ptr<arrow::Scalar> least;
      std::shared_ptr<arrow::Scalar> greatest;
      if (known->null_count() == found.rows) {
        found.ends.emplace();
      } else if (known->HasMinMax() &&
                 parquet::arrow::StatisticsAsScalars(*known, &least, &greatest).ok()) {
        const auto both = taken(arrow::MakeBuilder(least->type, arrow::system_memory_pool()));
        require(both->AppendScalars({least, greatest}));
        found.ends = exported(*arrow::RecordBatch::Make(
            arrow::schema({field.field->WithType(least->type)}), 2, {taken(both->Finish())}));
      }
      return found;
    });
  }

 private:
  /// Gives the next rows of a run, and throws unless they are that many.
  using Decoder = std::function<ArrowBlock(std::int64_t rows)>;

  template <class Call>
  std::invoke_result_t<Call> guarded(Call call) const {
    try {
      return call();
    } catch (const parquet::ParquetException& error) {
      fail(error.what());
    }
  }

  /// A reader serves one thread.
  std::unique_ptr<parquet::arrow::FileReader> open(const ArrowFileBytes& file,
                                                   const std::vector<int>& as_dictionaries) const {
    parquet::ReaderProperties file_properties(arrow::system_memory_pool());
    file_properties.enable_buffered_stream();
    file_properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    for (const int leaf : as_dictionaries) properties.set_read_dictionary(leaf, true);
    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(std::make_shared<Bytes>(file), file_properties, metadata_));
    return taken(builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build());
  }

  static void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
    if (field.is_leaf()) leaves.push_back(field.column_index);
    for (const auto& child : field.children) add_leaves(child, leaves);
  }

  std::vector<int> leaves_of(int column) const {
    std::vector<int> leaves;
    add_leaves(whole_->manifest().schema_fields[column], leaves);
    return leaves;
  }

  ColumnStream read_group(Run run) const {
    const auto group = metadata_->RowGroup(run.group);
    run.rows = group->num_rows();
    if (run.rows <= 0) return {};
    const int leaf = leaves_of(run.column).at(0);
    const auto chunk = group->ColumnChunk(leaf);
    const parquet::ColumnDescriptor& description = *metadata_->schema()->Column(leaf);
    if (description.max_repetition_level() == 0)
      return read_pages(run, std::make_shared<PageWalk>(bytes(), *chunk, description));
    run.keeps_dictionary = chunk->has_dictionary_page();
    return read_lists(run, chunk->total_uncompressed_size() + kBytesPerValue * chunk->num_values());
  }

  ColumnStream read_pages(Run run, const std::shared_ptr<PageWalk>& walk) const {
    return [this, run, walk, left = run.rows]() mutable -> std::optional<ArrowPiece> {
      if (left == 0 && walk->has_ended()) return std::nullopt;
      if (walk->has_ended()) fail("a row group lacks rows");
      const std::int64_t size = walk->take(run);
      if ((left -= run.rows) < 0) fail("a row group has too many rows");
      return whole_piece(run, size);
    };
  }

  ColumnStream read_lists(const Run& run, std::int64_t size) const {
    if (size <= kMostListBytes) {
      return [piece = std::optional(whole_piece(run, size))]() mutable {
        return std::exchange(piece, std::nullopt);
      };
    }
    const std::int64_t step = run.rows / (size / kRunBytes) + 1;
    return [decoder = decoder_of(run, step), step,
            left = run.rows]() mutable -> std::optional<ArrowPiece> {
      if (left == 0) return std::nullopt;
      ArrowBlock block = decoder(std::min(left, step));
      left -= block.size;
      return ArrowPiece{kRunBytes, [block] { return ArrowBlock(block); }};
    };
  }

  ArrowPiece whole_piece(const Run& run, std::int64_t size) const {
    return {static_cast<std::size_t>(size), [this, run] {
              if (run.rows == 0) return ArrowBlock();
              return guarded([&] { return decoder_of(run, run.rows)(run.rows); });
            }};
  }

  ArrowFileBytes bytes_with_cut(const Run& run) const {
    const auto read_at = [this, run](std::uint64_t offset, std::span<char> buffer) {
      const auto cut_at = static_cast<std::uint64_t>(run.cut_at);
      const std::size_t before =
          std::min<std::uint64_t>(cut_at - std::min(offset, cut_at), buffer.size());
      const std::size_t count = bytes().read_at(offset, buffer.first(before));
      if (count < before) return count;
      // A buffer may ask for more than is left, now that the rest has moved up.
      const std::uint64_t from = std::min(offset + before + run.cut_size, bytes().size);
      const std::size_t after =
          std::min<std::uint64_t>(buffer.size() - before, bytes().size - from);
      return count + bytes().read_at(from, buffer.subspan(before, after));
    };
    return {bytes().size, read_at};
  }

  /// It gives `step` rows at a time, or what is left of the group.
  Decoder decoder_of(const Run& run, std::int64_t step) const {
    const std::shared_ptr<parquet::arrow::FileReader> reader = open(
        bytes_with_cut(run), run.keeps_dictionary ? leaves_of(run.column) : std::vector<int>());
    reader->set_batch_size(step);
    const std::shared_ptr<arrow::RecordBatchReader> batches =
        taken(reader->GetRecordBatchReader({run.group}, leaves_of(run.column)));
    return [this, reader, batches](std::int64_t rows) {
      const std::shared_ptr<arrow::RecordBatch> batch = taken(batches->Next());
      if (!batch || batch->num_rows() != rows) fail("a row group lacks rows");
      return exported(*batch);
    };
  }

  /// The footer of the last of several files takes the first one's pages for its own. A gap then
  /// lies between those and the footer, and is about as long as all before the seam.
  bool has_another_file_before_it() const {
    constexpr std::string_view kSeam = "PAR1PAR1";
    constexpr std::int64_t kMostUnlisted = 1 << 20;
    std::int64_t end = 0;
    for (int number = 0; number < metadata_->num_row_groups(); ++number) {
      const auto group = metadata_->RowGroup(number);
      for (int leaf = 0; leaf < group->num_columns(); ++leaf) {
        const auto chunk = group->ColumnChunk(leaf);
        end = std::max({end, start_of(*chunk) + chunk->total_compressed_size(),
                        chunk->bloom_filter_offset().value_or(0)});
        if (const auto index = chunk->GetOffsetIndexLocation())
          end = std::max(end, index->offset + index->length);
      }
    }
    const auto seam_size = std::ssize(kSeam);
    const std::int64_t gap =
        static_cast<std::int64_t>(bytes().size - metadata_->size()) - seam_size - end;
    if (gap <= seam_size) return false;
    const std::int64_t from = std::max<std::int64_t>(gap - kMostUnlisted, 0);
    const auto near = taken(Bytes(bytes()).ReadAt(from, gap + seam_size - from));
    return std::string_view(*near).find(kSeam) != std::string_view::npos;
  }

  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::arrow::FileReader> whole_;
};

}  // namespace

std::unique_ptr<ArrowTable> open_parquet(const ArrowFileBytes& bytes) {
  return std::make_unique<ParquetTable>(bytes);
}

}  // namespace gridmate::formats
