#include <arrow/ipc/message.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/byte_size.h>

#include <mutex>

#include "host/formats/arrow/files/file_table.hpp"

namespace gridmate::formats {
namespace {

class IpcTable : public FileTable {
 protected:
  explicit IpcTable(const ArrowFileBytes& bytes) : FileTable("Arrow IPC", bytes) {}

  /// The offsets in IPC are just as the file has them.
  ArrowBlock validated(const arrow::RecordBatch& batch) const {
    require(batch.ValidateFull());
    return exported(batch);
  }

  static arrow::ipc::IpcReadOptions options(std::vector<int> columns = {}) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.memory_pool = arrow::system_memory_pool();
    options.use_threads = false;
    options.included_fields = std::move(columns);
    return options;
  }
};

class IpcFileTable final : public IpcTable {
 public:
  explicit IpcFileTable(const ArrowFileBytes& file) : IpcTable(file) {
    const std::shared_ptr<Reader> reader = open({});
    batch_count_ = reader->num_record_batches();
    set_schema(*reader->schema());
    if (has_another_file_after_it()) fail_as_joined();
  }

  std::size_t group_count() const override { return batch_count_; }

  std::vector<ColumnStream> read(GroupRange groups,
                                 const std::vector<int>& columns) const override {
    const auto idle = std::make_shared<IdleReaders>();
    return {[this, groups, columns, idle]() mutable -> std::optional<ArrowPiece> {
      if (groups.first == groups.end) return std::nullopt;
      return ArrowPiece{bytes().size / batch_count_, [this, columns, idle, group = groups.first++] {
                          return read_batch(static_cast<int>(group), columns, *idle);
                        }};
    }};
  }

 private:
  using Reader = arrow::ipc::RecordBatchFileReader;

  /// A reader serves one thread, and reads the whole footer when it opens.
  struct IdleReaders {
    std::mutex mutex;
    std::vector<std::shared_ptr<Reader>> readers;
  };

  std::shared_ptr<Reader> open(const std::vector<int>& columns) const {
    return taken(Reader::Open(std::make_shared<Bytes>(bytes()), options(columns)));
  }

  ArrowBlock read_batch(int number, const std::vector<int>& columns, IdleReaders& idle) const {
    std::shared_ptr<Reader> reader;
    if (const std::scoped_lock lock(idle.mutex); !idle.readers.empty()) {
      reader = std::move(idle.readers.back());
      idle.readers.pop_back();
    }
    if (!reader) reader = open(columns);
    ArrowBlock block = validated(*taken(reader->ReadRecordBatch(number)));
    const std::scoped_lock lock(idle.mutex);
    idle.readers.push_back(std::move(reader));
    return block;
  }

  /// Hops over the messages to their end mark. Only the footer that the file ends with may follow.
  bool has_another_file_after_it() const {
    constexpr std::int64_t kMagicBytes = 8;
    constexpr std::int64_t kTailBytes = 10;  // the footer's size, and the magic
    constexpr std::int64_t kMostPadding = 64;
    Bytes file(bytes());
    const auto number_at = [&](std::int64_t offset) {
      std::int32_t number = 0;
      taken(file.ReadAt(offset, sizeof number, &number));
      return number;
    };
    const auto size = static_cast<std::int64_t>(bytes().size);
    const std::int64_t footer = size - kTailBytes - number_at(size - kTailBytes);
    for (std::int64_t at = kMagicBytes; at < footer && number_at(at) == -1;) {
      const std::int32_t length = number_at(at + 4);
      if (length <= 0) return length == 0 && at + 8 + kMostPadding < footer;
      const auto message = arrow::ipc::Message::Open(taken(file.ReadAt(at + 8, length)), nullptr);
      if (!message.ok() || (*message)->body_length() < 0 || (*message)->body_length() > size) break;
      at += 8 + length + (*message)->body_length();
    }
    return false;
  }

  std::size_t batch_count_ = 0;
};

class IpcStreamTable final : public IpcTable {
 public:
  explicit IpcStreamTable(const ArrowFileBytes& stream) : IpcTable(stream) {
    set_schema(*reader_->schema());
  }

  std::size_t group_count() const override { return 1; }

  ArrowBlock sample(int column) const override {
    if (!first_) first_ = next_batch();
    return first_ ? validated(*taken(first_->SelectColumns({column}))) : ArrowBlock();
  }

  std::vector<ColumnStream> read(GroupRange groups,
                                 const std::vector<int>& columns) const override {
    return {[this, groups, columns]() -> std::optional<ArrowPiece> {
      if (groups.first == groups.end) return std::nullopt;
      const auto batch = first_ ? std::exchange(first_, {}) : next_batch();
      if (!batch) return std::nullopt;
      return ArrowPiece{
          static_cast<std::size_t>(arrow::util::TotalBufferSize(*batch)),
          [this, wanted = taken(batch->SelectColumns(columns))] { return validated(*wanted); }};
    }};
  }

 private:
  std::shared_ptr<arrow::RecordBatchReader> open() const {
    return taken(arrow::ipc::RecordBatchStreamReader::Open(stream_, options()));
  }

  /// The next that has rows, also from a stream that follows this one's end.
  std::shared_ptr<arrow::RecordBatch> next_batch() const {
    for (;;) {
      std::shared_ptr<arrow::RecordBatch> batch = taken(reader_->Next());
      if (batch && batch->num_rows() > 0) return batch;
      if (batch) continue;
      if (taken(stream_->Peek(1)).empty()) return nullptr;
      const std::shared_ptr<arrow::Schema> before = reader_->schema();
      reader_ = open();
      if (!reader_->schema()->Equals(*before))
        fail("a stream with other columns follows the first");
    }
  }

  std::shared_ptr<Bytes> stream_ = std::make_shared<Bytes>(bytes());
  mutable std::shared_ptr<arrow::RecordBatchReader> reader_ = open();
  mutable std::shared_ptr<arrow::RecordBatch> first_;
};

}  // namespace

std::unique_ptr<ArrowTable> open_ipc(const ArrowFileBytes& bytes) {
  if (bytes.read) return std::make_unique<IpcStreamTable>(bytes);
  return std::make_unique<IpcFileTable>(bytes);
}

}  // namespace gridmate::formats
