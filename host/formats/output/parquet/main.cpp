#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>
#include <malloc.h>
#include <parquet/arrow/writer.h>

#include "host/formats/output/parquet/encoder.hpp"

namespace gridmate::formats {
namespace {

// A row group is held in memory until it is complete.
constexpr std::int64_t kRowsPerGroup = 1 << 20;
constexpr std::size_t kBytesPerGroup = 128 << 20;
constexpr std::size_t kCopiesOfAGroup = 3;  ///< while it is written out

// A column's open page and its dictionary, with their buffers, leave room for the finished pages.
constexpr std::int64_t kPagesPerColumn = 8;
constexpr std::int64_t kSmallestPage = 8 << 10;

void check(const arrow::Status& status) {
  if (!status.ok()) throw Error("cannot write Parquet: " + status.message());
}

std::shared_ptr<arrow::DataType> arrow_type(Type type) {
  switch (type) {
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

/// Arrow's view of a column's own memory.
std::shared_ptr<arrow::ArrayData> borrow(const Column& column) {
  const auto bits = [](const Bitmap& bitmap) {
    return arrow::Buffer::Wrap(bitmap.data(), (bitmap.size() + 63) / 64);
  };
  arrow::BufferVector buffers{bits(column.validity())};
  if (column.type() == Type::kList) {
    ListItems lists(column);
    const std::int64_t count = std::ssize(lists.items);
    buffers.push_back(arrow::Buffer::FromVector(std::move(lists.offsets)));
    return arrow::ArrayData::Make(
        arrow_type(Type::kList), static_cast<std::int64_t>(column.size()), std::move(buffers),
        {arrow::ArrayData::Make(arrow::int16(), count,
                                {nullptr, arrow::Buffer::FromVector(std::move(lists.items))}, 0)},
        static_cast<std::int64_t>(column.null_count()));
  }
  if (column.holds_characters()) buffers.push_back(arrow::Buffer::Wrap(column.offsets()));
  const std::string_view values = column.values().empty() ? "" : column.values();
  buffers.push_back(column.type() == Type::kBool ? bits(column.bools())
                                                 : std::make_shared<arrow::Buffer>(values));
  return arrow::ArrayData::Make(arrow_type(column.type()), static_cast<std::int64_t>(column.size()),
                                std::move(buffers), static_cast<std::int64_t>(column.null_count()));
}

class Outbox final : public arrow::io::OutputStream {
 public:
  std::string take() { return std::exchange(bytes_, {}); }

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    bytes_.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    position_ += size;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string bytes_;
  std::int64_t position_ = 0;
};

class ArrowEncoder final : public ParquetEncoder {
 public:
  ArrowEncoder(const Schema& schema, std::size_t memory)
      : most_held_(static_cast<std::int64_t>(memory / kCopiesOfAGroup)) {
    arrow::FieldVector fields;
    for (const Field& field : schema) {
      fields.push_back(arrow::field(field.name, arrow_type(field.type)));
    }
    schema_ = arrow::schema(std::move(fields));

    parquet::WriterProperties::Builder properties;
    const std::int64_t page = std::clamp(most_held_ / (kPagesPerColumn * std::ssize(schema)),
                                         kSmallestPage, parquet::kDefaultDataPageSize);
    properties.memory_pool(&pool_)->data_pagesize(page)->dictionary_pagesize_limit(page);
    properties.max_row_group_length(kRowsPerGroup);
    if (arrow::util::Codec::IsAvailable(arrow::Compression::ZSTD)) {
      properties.compression(arrow::Compression::ZSTD);
    }
    auto opened = parquet::arrow::FileWriter::Open(*schema_, &pool_, outbox_, properties.build());
    check(opened.status());
    writer_ = std::move(opened).ValueUnsafe();
  }

  std::string add(const Table& table) override {
    if (group_bytes_ > kBytesPerGroup ||
        (group_bytes_ > 0 && pool_.bytes_allocated() > most_held_)) {
      check(writer_->NewBufferedRowGroup());
      group_bytes_ = 0;
    }
    arrow::ArrayDataVector arrays;
    for (const Column& column : table.columns()) {
      arrays.push_back(borrow(column));
      group_bytes_ += column.values().size();
    }
    check(writer_->WriteRecordBatch(*arrow::RecordBatch::Make(
        schema_, static_cast<std::int64_t>(table.row_count()), std::move(arrays))));
    std::string bytes = outbox_->take();
    if (!bytes.empty()) {
      group_bytes_ = 0;
      malloc_trim(0);  // the footer's small entries would pin what each group has freed
    }
    return bytes;
  }

  std::string close() override {
    check(writer_->Close());
    return outbox_->take();
  }

 private:
  std::int64_t most_held_;
  arrow::ProxyMemoryPool pool_{arrow::system_memory_pool()};
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;

  std::size_t group_bytes_ = 0;
};

}  // namespace

ParquetEncoder* gridmate_new_parquet_encoder(const Schema& schema, std::size_t memory) {
  return std::make_unique<ArrowEncoder>(schema, memory).release();
}

}  // namespace gridmate::formats
