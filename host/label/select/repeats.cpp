#include "host/label/select/repeats.hpp"

#include <algorithm>

#include "host/label/host_row.hpp"

namespace gridmate::jobs {
namespace {

std::uint32_t place_in_chunk(const LabelledBatch& batch, Row row) {
  return static_cast<std::uint32_t>(batch.index(row) - batch.input.first_index);
}

bool has_key(KeyKind kind, const LabelledBatch& batch, std::size_t row) {
  return kind == KeyKind::kPosition || batch.opens_record(row);
}

/// Takes from `keys` those before the first of `others`, and one at least.
std::span<const RowKey> take_run(std::span<const RowKey>& keys, std::span<const RowKey> others) {
  const auto is_earlier = [&](const RowKey& key) {
    return others.empty() || key.record < others[0].record;
  };
  const std::span run(keys.begin(), std::partition_point(keys.begin() + 1, keys.end(), is_earlier));
  keys = keys.subspan(run.size());
  return run;
}

std::span<const RowKey> keys_of_record(std::span<const RowKey> keys, std::uint32_t record) {
  const auto record_of = [](const RowKey& key) -> std::uint32_t { return key.record; };
  return {std::ranges::lower_bound(keys, record, {}, record_of),
          std::ranges::upper_bound(keys, record, {}, record_of)};
}

}  // namespace

ChunkKeys::ChunkKeys(KeyKind kind, const LabelledBatch& batch, std::span<const RowKey> of_device)
    : kind_(kind), device_keys_(of_device) {
  for (std::size_t number = 0; number < batch.rows.size(); ++number) {
    const Row row = batch.rows[number];
    if (has_key(kind, batch, number))
      host_keys_.push_back(key_of(kind, HostRow(batch, row), place_in_chunk(batch, row)));
  }
}

void ChunkKeys::find_firsts(Repeats& repeats) {
  std::span<const RowKey> host = host_keys_;
  std::span<const RowKey> device = device_keys_;
  while (!host.empty() || !device.empty()) {
    if (device.empty() || (!host.empty() && host[0].record < device[0].record)) {
      repeats.find_firsts(kind_, take_run(host, device), host_firsts_);
    } else {
      repeats.find_firsts(kind_, take_run(device, host), device_firsts_);
    }
  }
}

void ChunkKeys::drop_repeats(LabelledBatch& batch) {
  if (!host_firsts_.counts.empty()) batch.counts.resize(batch.positions.size());
  std::vector<Row> kept;
  for (std::size_t number = 0, keys = 0; number < batch.rows.size(); ++number) {
    keys += has_key(kind_, batch, number);
    if (host_firsts_.kept[keys - 1] == 0) continue;
    const Row row = batch.rows[number];
    if (!host_firsts_.counts.empty() && row.slot != Row::kNoSlot)
      batch.counts[row.slot] = host_firsts_.counts[kept.size()];
    kept.push_back(row);
  }
  batch.rows = std::move(kept);
  host_keys_ = std::vector<RowKey>();
}

void ChunkKeys::drop_as_device(LabelledBatch& sample, Verification& verification) const {
  ChunkKeys again(kind_, sample);
  Firsts& firsts = again.host_firsts_;
  std::size_t passed = 0;
  std::size_t passed_firsts = 0;
  for (std::uint32_t number = 0; number < sample.input.records.size(); ++number) {
    const std::uint32_t record = place_in_chunk(sample, {number});
    const auto expected = keys_of_record(again.host_keys_, record);
    const auto found = keys_of_record(device_keys_, record);
    if (!std::ranges::equal(found, expected)) {
      verification.add_mismatch(sample.place({number}), sample.index({number}),
                                "the backend and the reference compare it by different keys");
      firsts.kept.resize(firsts.kept.size() + expected.size());
      continue;
    }
    for (; device_keys_.begin() + passed < found.end(); ++passed) {
      const std::uint8_t kept = device_firsts_.kept[passed];
      passed_firsts += kept;
      if (device_keys_.begin() + passed < found.begin()) continue;
      firsts.kept.push_back(kept);
      if (kept != 0 && !device_firsts_.counts.empty())
        firsts.counts.push_back(device_firsts_.counts[passed_firsts - 1]);
    }
  }
  again.drop_repeats(sample);
}

}  // namespace gridmate::jobs
