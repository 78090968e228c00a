#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/engines/backend.hpp"
#include "host/formats/table_writer.hpp"
#include "host/stream/device_chunk.hpp"
#include "host/stream/pipeline.hpp"

namespace gridmate::jobs {

/// One chunk of input on its way to the output.
struct StreamWork {
  std::optional<formats::Chunk> chunk;
  std::unique_ptr<DeviceChunk> on_device;
  formats::RecordBatch records;  ///< all of them, or those that the device has declined
  formats::Numbering::Place first;
  HostRows rows;  ///< which the job makes of `records`
  /// In place of rows that would take too much memory at once: gives them to its argument in turns.
  std::function<void(const std::function<void(const formats::Table&)>&)> rows_in_turns;
  formats::EncodedRows encoded;
  std::uint64_t row_count = 0;
};

/// The bytes of the tags that each row of a record repeats.
std::size_t tag_bytes(const formats::RecordBatch& batch, std::size_t record);

/// The steps that take text to a device and rows to a writer, around those of a job. Without a
/// device, and for text that a device cannot scan, the host reads and spells all.
class Streamer {
 public:
  /// `plan` needs only the subjects of its columns. The work under way on the host should hold
  /// about `memory` bytes at most, and the frames that are decompressed ahead `for_frames`.
  Streamer(Backend& backend, StreamPlan plan, const formats::Schema& schema,
           formats::TableWriter& writer, std::size_t memory, std::size_t for_frames);

  bool has_device() const { return engine_ != nullptr; }

  /// Good sizes for a chunk. Without a device, that is `usual` if there is memory for it.
  formats::ChunkBytes chunk_bytes(std::size_t usual) const;

  /// Where the text of the chunks must be read to. They must not outlive this.
  const formats::Buffers& buffers() const { return buffers_; }

  /// What the rows of one piece of work may hold.
  std::size_t row_bytes() const { return work_bytes_ / 2; }

  /// For Pipeline::run().
  std::size_t most_active() const { return most_active_; }

  /// These leave numbered `records`. What is `on_device` must then be told to select its rows.
  template <class Work>
  void add_reading(Pipeline<Work>& pipeline) {
    if (has_device()) {
      pipeline.in_parallel("send", [this](StreamWork& work) { send(work); });
      pipeline.delay(long_delay());
    }
    pipeline.in_parallel("read", [this](StreamWork& work) { read(work); });
    pipeline.in_order("number", [this](StreamWork& work) { number(work); });
    if (!has_device()) return;
    pipeline.in_parallel("drive the GPU", [](StreamWork& work) {
      if (work.on_device) work.on_device->start_labelling(work.first);
    });
  }

  /// These take `rows`, and leave what is `on_device` finished but for a last wait.
  template <class Work>
  void add_spelling(Pipeline<Work>& pipeline) const {
    if (!has_device()) return;
    pipeline.in_parallel("drive the GPU", [](StreamWork& work) {
      if (work.on_device) work.on_device->start_measuring(std::move(work.rows));
    });
    pipeline.delay(long_delay());
    pipeline.in_parallel("drive the GPU", [](StreamWork& work) {
      if (work.on_device) work.on_device->start_spelling();
    });
    pipeline.delay(short_delay());
  }

  /// What is `on_device` must be finished.
  template <class Work>
  void add_writing(Pipeline<Work>& pipeline) const {
    pipeline.in_parallel("encode", [this](StreamWork& work) { encode(work); });
    pipeline.in_order("write", [this](StreamWork& work) { write(work); });
  }

 private:
  /// A chunk spends about three eighths of its time on the way up and in the scan, as long in the
  /// labels, and the rest in the spelling and on the way down.
  std::size_t long_delay() const { return busy_ * 3 / 8; }
  std::size_t short_delay() const { return busy_ - 2 * long_delay(); }

  struct DeviceSizes {
    std::size_t usual = 0;  ///< of a chunk
    std::size_t most = 0;
  };

  DeviceSizes device_sizes(bool of_games, std::size_t memory) const;
  void send(StreamWork& work) const;
  void read(StreamWork& work) const;
  void number(StreamWork& work);
  void encode(StreamWork& work) const;
  void write(StreamWork& work) const;

  const formats::Schema& schema_;
  formats::TableWriter& writer_;
  StreamPlan plan_;
  std::unique_ptr<StreamEngine> engine_;
  std::size_t busy_ = 0;  ///< the chunks that keep the devices busy
  std::size_t most_active_;
  std::size_t work_bytes_;
  DeviceSizes of_games_;
  DeviceSizes of_positions_;
  formats::Buffers buffers_;
  formats::Numbering numbering_;
};

}  // namespace gridmate::jobs
