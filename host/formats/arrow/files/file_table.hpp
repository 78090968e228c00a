#pragma once

// What the module's readers have in common.

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <numeric>

#include "core/error.hpp"
#include "host/formats/arrow/values.hpp"

namespace gridmate::formats {

class Bytes final : public arrow::io::RandomAccessFile {
 public:
  explicit Bytes(ArrowFileBytes bytes) : bytes_(std::move(bytes)) {}

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, void* out) override {
    try {
      const std::span buffer(static_cast<char*>(out), static_cast<std::size_t>(size));
      if (!bytes_.read) return bytes_.read_at(offset, buffer);
      const std::size_t known = peeked_.copy(buffer.data(), buffer.size());
      peeked_.erase(0, known);
      return known + bytes_.read(buffer.subspan(known));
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

  arrow::Result<std::string_view> Peek(std::int64_t size) override {
    std::string ahead(size, '\0');
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, ReadAt(position_, size, ahead.data()));
    ahead.resize(count);
    peeked_ = bytes_.read ? ahead + peeked_ : std::move(ahead);
    return std::string_view(peeked_).substr(0, count);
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
  std::string peeked_;
};

class FileTable : public ArrowTable {
 public:
  const ArrowSchema& schema() const final { return schema_; }

 protected:
  FileTable(const char* kind, ArrowFileBytes bytes) : kind_(kind), bytes_(std::move(bytes)) {}

  const ArrowFileBytes& bytes() const { return bytes_; }
  void set_schema(const arrow::Schema& schema) { require(ExportSchema(schema, &schema_)); }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(std::string("the ") + kind_ + " data cannot be read (" + cause + ")");
  }

  /// Only the footer of the last would count, and it would point into the first.
  [[noreturn]] void fail_as_joined() const {
    fail("several files have been joined into one: give them apart");
  }

  void require(const arrow::Status& status) const {
    if (!status.ok()) fail(status.message());
  }

  template <class Value>
  Value taken(arrow::Result<Value> result) const {
    require(result.status());
    return std::move(result).ValueUnsafe();
  }

  ArrowBlock exported(const arrow::RecordBatch& batch) const {
    const auto owner = std::make_shared<std::pair<Owned<ArrowArray>, Owned<ArrowSchema>>>();
    require(ExportRecordBatch(batch, &owner->first, &owner->second));
    std::vector<int> all(batch.num_columns());
    std::iota(all.begin(), all.end(), 0);
    return block_of(owner, owner->first, owner->second, all);
  }

 private:
  const char* kind_;
  ArrowFileBytes bytes_;
  Owned<ArrowSchema> schema_;
};

std::unique_ptr<ArrowTable> open_parquet(const ArrowFileBytes& bytes);
std::unique_ptr<ArrowTable> open_ipc(const ArrowFileBytes& bytes);

}  // namespace gridmate::formats
