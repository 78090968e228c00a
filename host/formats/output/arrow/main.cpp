#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include <deque>
#include <map>

#include "host/formats/output/arrow/encoder.hpp"

namespace gridmate::formats {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw Error("cannot encode the rows: " + status.message());
}

template <class Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<arrow::DataType> arrow_type(const Field& field) {
  switch (field.storage) {
    case Field::kDate: return arrow::date64();
    case Field::kTime: return arrow::time64(arrow::TimeUnit::MICRO);
    case Field::kBytes: return arrow::binary();
    case Field::kNumbers: return arrow::list(arrow::int64());
    case Field::kAsItIs: break;
  }
  switch (field.type) {
    case Type::kBool: return arrow::boolean();
    case Type::kInt: return arrow::int64();
    case Type::kUint: return arrow::uint64();
    case Type::kReal: return arrow::float64();
    case Type::kList: return arrow::list(arrow::int16());
    case Type::kText:
    case Type::kCount: break;
  }
  return arrow::utf8();
}

std::shared_ptr<arrow::Buffer> borrow(const Bitmap& bitmap) {
  return arrow::Buffer::Wrap(bitmap.data(), (bitmap.size() + 63) / 64);
}

/// The items of a column of Field::kNumbers, and where each row's start.
std::shared_ptr<arrow::ArrayData> numbers_of(const Column& column,
                                             std::vector<std::int32_t>& offsets) {
  constexpr std::int32_t kWidth = sizeof(std::int64_t);
  for (const std::int32_t offset : column.offsets()) offsets.push_back(offset / kWidth);
  std::vector<std::int64_t> items(offsets.back());
  std::ranges::copy(column.values(), reinterpret_cast<char*>(items.data()));
  std::vector<std::uint8_t> validity(items.size() / 8 + 1);
  for (std::size_t item = 0; item < items.size(); ++item)
    validity[item / 8] |= (items[item] != Field::kNullItem) << item % 8;
  return arrow::ArrayData::Make(arrow::int64(), offsets.back(),
                                {arrow::Buffer::FromVector(std::move(validity)),
                                 arrow::Buffer::FromVector(std::move(items))});
}

std::shared_ptr<arrow::ArrayData> indices_of(const Column& column,
                                             std::vector<std::int32_t>& offsets) {
  ListItems lists(column);
  offsets = std::move(lists.offsets);
  return arrow::ArrayData::Make(arrow::int16(), offsets.back(),
                                {nullptr, arrow::Buffer::FromVector(std::move(lists.items))}, 0);
}

/// Arrow's view of a column's own memory.
std::shared_ptr<arrow::ArrayData> borrow(const Column& column,
                                         const std::shared_ptr<arrow::DataType>& type) {
  arrow::BufferVector buffers{borrow(column.validity())};
  arrow::ArrayDataVector items;
  if (type->id() == arrow::Type::LIST) {
    std::vector<std::int32_t> offsets;
    items = {column.type() == Type::kList ? indices_of(column, offsets)
                                          : numbers_of(column, offsets)};
    buffers.push_back(arrow::Buffer::FromVector(std::move(offsets)));
  } else {
    if (column.holds_characters()) buffers.push_back(arrow::Buffer::Wrap(column.offsets()));
    const std::string_view values = column.values().empty() ? "" : column.values();
    buffers.push_back(column.type() == Type::kBool ? borrow(column.bools())
                                                   : std::make_shared<arrow::Buffer>(values));
  }
  return arrow::ArrayData::Make(type, static_cast<std::int64_t>(column.size()), std::move(buffers),
                                std::move(items), static_cast<std::int64_t>(column.null_count()));
}

std::shared_ptr<arrow::Schema> arrow_schema(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) fields.push_back(arrow::field(field.name, arrow_type(field)));
  return arrow::schema(std::move(fields));
}

class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(GroupEncoder::Sink sink) : sink_(std::move(sink)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    sink_({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  GroupEncoder::Sink sink_;
  std::int64_t position_ = 0;
};

/// Arrow writes each column of a group as a small file of its own. Its pages are copied into the
/// real file as they are, and its entry into the real footer, with the places that they now have.
class ParquetEncoder final : public GroupEncoder {
 public:
  ParquetEncoder(const Schema& schema, Sink sink)
      : schema_(arrow_schema(schema)), file_(std::move(sink)), properties_(properties_for(schema)) {
    for (const Field& field : schema) {
      if (!field.note) continue;
      if (!notes_) notes_ = std::make_shared<arrow::KeyValueMetadata>();
      notes_->Append(field.note->first, field.note->second);
    }
    check(parquet::arrow::ToParquetSchema(schema_.get(), *properties_, &description_));
    footer_ = parquet::FileMetaDataBuilder::Make(description_.get(), properties_);
  }

  Encoded encode(std::size_t column, const NextValues& next) const override {
    const auto alone = arrow::schema({schema_->field(static_cast<int>(column))});
    const auto bytes = checked(arrow::io::BufferOutputStream::Create(0, pool()));
    const auto writer =
        checked(parquet::arrow::FileWriter::Open(*alone, pool(), bytes, properties_));
    while (const std::optional<Column> values = next()) {
      const auto rows = static_cast<std::int64_t>(values->size());
      check(writer->WriteRecordBatch(
          *arrow::RecordBatch::Make(alone, rows, {borrow(*values, alone->field(0)->type())})));
    }
    check(writer->Close());
    return std::make_shared<SmallFile>(SmallFile{checked(bytes->Finish()), writer->metadata()});
  }

  void write_group(std::span<const Encoded> columns) override {
    start();
    parquet::RowGroupMetaDataBuilder* const group = footer_->AppendRowGroup();
    group->set_num_rows(small_file(columns[0]).footer->num_rows());
    std::int64_t bytes = 0;
    for (const Encoded& column : columns)
      bytes += copy(small_file(column), *group->NextColumnChunk());
    group->Finish(bytes);
  }

  void close() override {
    start();
    parquet::WriteFileMetaData(*footer_->Finish(notes_), &file_);
  }

 private:
  struct SmallFile {
    std::shared_ptr<arrow::Buffer> bytes;
    std::shared_ptr<parquet::FileMetaData> footer;
  };

  static constexpr std::int64_t kMagicSize = sizeof parquet::kParquetMagic;

  static const SmallFile& small_file(const Encoded& column) {
    return *static_cast<const SmallFile*>(column.get());
  }

  static arrow::MemoryPool* pool() { return arrow::system_memory_pool(); }

  static std::shared_ptr<parquet::WriterProperties> properties_for(const Schema& schema) {
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(pool())->max_row_group_length(INT64_MAX)->disable_write_page_index();
    if (arrow::util::Codec::IsAvailable(arrow::Compression::ZSTD))
      properties.compression(arrow::Compression::ZSTD);
    properties.enable_page_checksum();
    for (const Field& field : schema) {
      if (field.storage == Field::kBytes)
        properties.disable_dictionary(field.name)->disable_statistics(field.name);
    }
    return properties.build();
  }

  void start() {
    if (checked(file_.Tell()) == 0) check(file_.Write(parquet::kParquetMagic, kMagicSize));
  }

  /// Returns the size of the pages without compression.
  std::int64_t copy(const SmallFile& column, parquet::ColumnChunkMetaDataBuilder& entry) {
    const auto group = column.footer->RowGroup(0);
    const auto chunk = group->ColumnChunk(0);
    const std::int64_t shift = checked(file_.Tell()) - kMagicSize;
    check(file_.Write(column.bytes->data() + kMagicSize, chunk->total_compressed_size()));

    std::map<parquet::Encoding::type, std::int32_t> dictionary_pages;
    std::map<parquet::Encoding::type, std::int32_t> data_pages;
    for (const auto& [type, encoding, count] : chunk->encoding_stats())
      (type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[encoding] =
          count;
    if (const auto statistics = chunk->statistics()) entry.SetStatistics(statistics->Encode());
    const bool has_dictionary = chunk->has_dictionary_page();
    entry.Finish(chunk->num_values(), has_dictionary ? chunk->dictionary_page_offset() + shift : 0,
                 /*index_page_offset=*/-1, chunk->data_page_offset() + shift,
                 chunk->total_compressed_size(), chunk->total_uncompressed_size(), has_dictionary,
                 has_dictionary && data_pages.contains(parquet::Encoding::PLAIN), dictionary_pages,
                 data_pages);
    return chunk->total_uncompressed_size();
  }

  std::shared_ptr<arrow::Schema> schema_;
  SinkStream file_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  std::shared_ptr<arrow::KeyValueMetadata> notes_;
  std::shared_ptr<parquet::SchemaDescriptor> description_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
};

/// A group is a record batch. It is not compressed, so that a reader can map it into memory.
class IpcEncoder final : public GroupEncoder {
 public:
  IpcEncoder(ArrowFileKind kind, const Schema& schema, Sink sink)
      : schema_(arrow_schema(schema)), file_(std::move(sink)) {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.memory_pool = arrow::system_memory_pool();
    writer_ = checked(kind == ArrowFileKind::kIpcFile
                          ? arrow::ipc::MakeFileWriter(&file_, schema_, options)
                          : arrow::ipc::MakeStreamWriter(&file_, schema_, options));
  }

  Encoded encode(std::size_t column, const NextValues& next) const override {
    std::deque<Column> owners;
    arrow::ArrayVector parts;
    while (std::optional<Column> values = next())
      parts.push_back(arrow::MakeArray(borrow(owners.emplace_back(std::move(*values)),
                                              schema_->field(static_cast<int>(column))->type())));
    return checked(arrow::Concatenate(parts, arrow::system_memory_pool()));
  }

  void write_group(std::span<const Encoded> columns) override {
    arrow::ArrayDataVector arrays;
    for (const Encoded& column : columns)
      arrays.push_back(static_cast<const arrow::Array*>(column.get())->data());
    check(writer_->WriteRecordBatch(*arrow::RecordBatch::Make(schema_, arrays[0]->length, arrays)));
  }

  void close() override { check(writer_->Close()); }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  SinkStream file_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

}  // namespace

GroupEncoder* gridmate_new_group_encoder(ArrowFileKind kind, const Schema& schema,
                                         const GroupEncoder::Sink& sink) {
  if (kind == ArrowFileKind::kParquet)
    return std::make_unique<ParquetEncoder>(schema, sink).release();
  return std::make_unique<IpcEncoder>(kind, schema, sink).release();
}

}  // namespace gridmate::formats
