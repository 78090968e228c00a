#pragma once

#include <span>
#include <vector>

#include "host/label/batch.hpp"
#include "host/label/summary.hpp"

namespace gridmate::jobs {

/// Knows which rows `unique_games` and `unique` rule out.
class Repeats {
 public:
  virtual ~Repeats() = default;

  /// Adds to `firsts` for the keys of some whole records. Those of one kind come in order.
  virtual void find_firsts(KeyKind kind, std::span<const RowKey> keys, Firsts& firsts) = 0;

  /// Then no row is left, and none needs to be verified.
  virtual bool only_looks() const = 0;
};

/// The keys of one chunk, and which of them come first.
class ChunkKeys {
 public:
  ChunkKeys() = default;

  /// `of_device` are for the records that are not in the batch.
  ChunkKeys(KeyKind kind, const LabelledBatch& batch, std::span<const RowKey> of_device = {});

  /// Chunks must come in order.
  void find_firsts(Repeats& repeats);

  // These come after that.
  void drop_repeats(LabelledBatch& batch);
  const Firsts& firsts_of_device() const { return device_firsts_; }

  /// For some of a device's records that were labelled again: checks their keys, and drops the rows
  /// that the device was told to.
  void drop_as_device(LabelledBatch& sample, Verification& verification) const;

 private:
  KeyKind kind_ = KeyKind::kGame;
  std::vector<RowKey> host_keys_;
  std::span<const RowKey> device_keys_;
  Firsts host_firsts_;
  Firsts device_firsts_;
};

}  // namespace gridmate::jobs
