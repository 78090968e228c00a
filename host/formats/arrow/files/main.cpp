#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <mutex>
#include <numeric>

#include "core/error.hpp"
#include "host/formats/arrow/table.hpp"

namespace gridmate::formats {
namespace {

/// A row group is decoded in blocks of about this size, and read through a buffer, so that its own
/// size does not matter.
constexpr std::int64_t kBlockBytes = 256 << 10;
constexpr std::int64_t kMostBlockRows = 2048;  ///< a dictionary hides the size of what it repeats

void require(const arrow::Status& status, const char* kind) {
  if (!status.ok())
    throw Error(std::string("the ") + kind + " data cannot be read (" + status.message() + ")");
}

template <class Value>
Value taken(arrow::Result<Value> result, const char* kind) {
  require(result.status(), kind);
  return std::move(result).ValueUnsafe();
}

class Bytes final : public arrow::io::RandomAccessFile {
 public:
  explicit Bytes(ArrowFileBytes bytes) : bytes_(std::move(bytes)) {}

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, void* out) override {
    try {
      const std::span buffer(static_cast<char*>(out), static_cast<std::size_t>(size));
      return bytes_.read ? bytes_.read(buffer) : bytes_.read_at(offset, buffer);
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset,
                                                       std::int64_t size) override {
    if (!bytes_.read) size = std::min<std::int64_t>(size, static_cast<std::int64_t>(bytes_.size));
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr buffer,
                          arrow::AllocateResizableBuffer(size, arrow::system_memory_pool()));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, ReadAt(offset, size, buffer->mutable_data()));
    return arrow::SliceBuffer(buffer, 0, count);
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, ReadAt(position_, size, out));
    position_ += count;
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr buffer, ReadAt(position_, size));
    position_ += buffer->size();
    return buffer;
  }

  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> GetSize() override { return bytes_.size; }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  ArrowFileBytes bytes_;
  std::int64_t position_ = 0;
};

class FileTable : public ArrowTable {
 public:
  FileTable(const char* kind, const ArrowFileBytes& bytes)
      : kind_(kind), bytes_(std::make_shared<Bytes>(bytes)) {}

  const ArrowSchema& schema() const final { return schema_; }

 protected:
  void set_schema(const arrow::Schema& schema) { require(ExportSchema(schema, &schema_), kind_); }

  /// Nothing for a null.
  std::optional<ArrowBlock> exported(const std::shared_ptr<arrow::RecordBatch>& batch) const {
    if (!batch) return std::nullopt;
    const auto rows = std::make_shared<Owned<ArrowArray>>();
    require(ExportRecordBatch(*batch, rows.get()), kind_);
    std::vector<int> all(batch->num_columns());
    std::iota(all.begin(), all.end(), 0);
    return block_of(rows, all);
  }

  /// The offsets in IPC are just as the file has them.
  std::optional<ArrowBlock> validated(const std::shared_ptr<arrow::RecordBatch>& batch) const {
    if (batch) require(batch->ValidateFull(), kind_);
    return exported(batch);
  }

  static arrow::ipc::IpcReadOptions ipc_options(std::vector<int> columns = {}) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.memory_pool = arrow::system_memory_pool();
    options.use_threads = false;
    options.included_fields = std::move(columns);
    return options;
  }

  const char* kind_;
  std::shared_ptr<Bytes> bytes_;

 private:
  Owned<ArrowSchema> schema_;
};

class ParquetTable final : public FileTable {
 public:
  explicit ParquetTable(const ArrowFileBytes& bytes) : FileTable("Parquet", bytes) {
    const std::unique_ptr<parquet::arrow::FileReader> reader = open();
    metadata_ = reader->parquet_reader()->metadata();
    std::shared_ptr<arrow::Schema> schema;
    require(reader->GetSchema(&schema), kind_);
    set_schema(*schema);
  }

  std::size_t group_count() const override { return metadata_->num_row_groups(); }

  NextBlock read(std::size_t group, std::vector<int> columns) const override {
    const std::shared_ptr<parquet::arrow::FileReader> reader = open();
    std::vector<int> leaves;
    for (const int column : columns) add_leaves(reader->manifest().schema_fields[column], leaves);
    const auto stored = metadata_->RowGroup(static_cast<int>(group));
    std::int64_t bytes = 1;
    for (const int leaf : leaves) bytes += stored->ColumnChunk(leaf)->total_uncompressed_size();
    reader->set_batch_size(std::clamp<std::int64_t>(stored->num_rows() / (bytes / kBlockBytes + 1),
                                                    1, kMostBlockRows));
    const std::shared_ptr<arrow::RecordBatchReader> batches =
        taken(reader->GetRecordBatchReader({static_cast<int>(group)}, leaves), kind_);
    return [this, reader, batches, left = stored->num_rows()]() mutable {
      std::optional<ArrowBlock> block = exported(taken(batches->Next(), kind_));
      if (block) left -= block->size;
      if (!block && left != 0) require(arrow::Status::Invalid("a row group lacks rows"), kind_);
      return block;
    };
  }

 private:
  /// A reader serves one thread.
  std::unique_ptr<parquet::arrow::FileReader> open() const {
    parquet::ReaderProperties file_properties(arrow::system_memory_pool());
    file_properties.enable_buffered_stream();
    file_properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(bytes_, file_properties, metadata_), kind_);
    return taken(builder.memory_pool(arrow::system_memory_pool())->properties(properties)->Build(),
                 kind_);
  }

  static void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
    if (field.is_leaf()) leaves.push_back(field.column_index);
    for (const auto& child : field.children) add_leaves(child, leaves);
  }

  std::shared_ptr<parquet::FileMetaData> metadata_;
};

class IpcFileTable final : public FileTable {
 public:
  explicit IpcFileTable(const ArrowFileBytes& bytes) : FileTable("Arrow IPC", bytes) {
    reader_ = taken(arrow::ipc::RecordBatchFileReader::Open(bytes_, ipc_options()), kind_);
    batch_count_ = reader_->num_record_batches();
    set_schema(*reader_->schema());
  }

  std::size_t group_count() const override { return batch_count_; }

  /// The footer lists all batches, so it is read once for each choice of columns.
  NextBlock read(std::size_t group, std::vector<int> columns) const override {
    return [this, group, columns, is_done = false]() mutable -> std::optional<ArrowBlock> {
      if (std::exchange(is_done, true)) return std::nullopt;
      std::unique_lock lock(mutex_);
      if (std::exchange(columns_, columns) != columns)
        reader_ =
            taken(arrow::ipc::RecordBatchFileReader::Open(bytes_, ipc_options(columns)), kind_);
      const auto batch = taken(reader_->ReadRecordBatch(static_cast<int>(group)), kind_);
      lock.unlock();
      return validated(batch);
    };
  }

 private:
  std::size_t batch_count_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<int> columns_;
  mutable std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
};

class IpcStreamTable final : public FileTable {
 public:
  explicit IpcStreamTable(const ArrowFileBytes& bytes) : FileTable("Arrow IPC", bytes) {
    reader_ = taken(arrow::ipc::RecordBatchStreamReader::Open(bytes_, ipc_options()), kind_);
    set_schema(*reader_->schema());
  }

  std::size_t group_count() const override { return 1; }

  std::optional<ArrowBlock> sample(const std::vector<int>& columns) const override {
    if (!first_) first_ = taken(reader_->Next(), kind_);
    return selected(first_, columns);
  }

  NextBlock read(std::size_t /*group*/, std::vector<int> columns) const override {
    return [this, columns] {
      return selected(first_ ? std::exchange(first_, {}) : taken(reader_->Next(), kind_), columns);
    };
  }

 private:
  std::optional<ArrowBlock> selected(const std::shared_ptr<arrow::RecordBatch>& batch,
                                     const std::vector<int>& columns) const {
    return validated(batch ? taken(batch->SelectColumns(columns), kind_) : nullptr);
  }

  std::shared_ptr<arrow::RecordBatchReader> reader_;
  mutable std::shared_ptr<arrow::RecordBatch> first_;
};

}  // namespace

ArrowTable* gridmate_open_arrow_file(ArrowFileKind kind, const ArrowFileBytes& bytes) {
  switch (kind) {
    case ArrowFileKind::kParquet: return std::make_unique<ParquetTable>(bytes).release();
    case ArrowFileKind::kIpcFile: return std::make_unique<IpcFileTable>(bytes).release();
    case ArrowFileKind::kIpcStream: break;
  }
  return std::make_unique<IpcStreamTable>(bytes).release();
}

}  // namespace gridmate::formats
