#pragma once

#include <algorithm>

#include "host/api/library/table_stream.hpp"
#include "host/boards/batcher.hpp"

namespace gridmate::api {

Array published(jobs::DeviceArray array);

struct BatchRequest {
  jobs::LabelRequest rows;  ///< its columns are those that a batch has besides its own
  jobs::BatchOrder order;
  std::string device = "cpu";
  std::string planes = "pieces";
  bool legal_mask = true;
};

inline jobs::BatchLayout layout_of(const BatchRequest& request) {
  return {jobs::plane_kind_named(request.planes), request.rows.move_space, request.legal_mask,
          std::ranges::count(request.rows.columns, "mover_result") > 0};
}

/// The job whose rows the batches are made of.
inline jobs::LabelRequest samples_for(const BatchRequest& request,
                                      const jobs::BatchLayout& layout) {
  jobs::LabelRequest rows = request.rows;
  const bool shows_history = layout.planes != PlaneKind::kPieces;
  if (shows_history && !rows.per_ply) {
    throw BadArgument("the planes " + request.planes +
                      " show earlier positions, which only per_ply keeps");
  }
  rows.samples = shows_history ? Samples::kWithHistory : Samples::kWithoutHistory;

  std::vector<std::string> wanted = std::exchange(rows.columns, {});
  for (const std::string& tag : rows.tags) wanted.push_back(std::string(jobs::kTagPrefix) + tag);
  for (const std::string& name : wanted) {
    const bool is_own = name == "result" || name == "mover_result" ||
                        (name == "move_index" && layout.move_space != MoveSpace::kNone);
    if (!is_own && std::ranges::count(rows.columns, name) == 0) rows.columns.push_back(name);
  }

  // The other GPUs are other ranks'.
  BackendOptions& backend = rows.backend;
  const bool may_use_gpus =
      backend.kind == BackendKind::kAuto || backend.kind == BackendKind::kCuda;
  if (may_use_gpus && backend.devices.empty()) {
    if (const int gpu = gpu_named(request.device); gpu != kHost) backend.devices = {gpu};
  }
  return rows;
}

/// One reading of a label job, as batches for training.
class BatchStream {
 public:
  /// Throws if the request makes no sense. The job and the device start with the first batch.
  BatchStream(BatchRequest request, const Caller& caller)
      : request_(std::move(request)),
        layout_(layout_of(request_)),
        tables_(RowJob::plan(samples_for(request_, layout_), caller)) {
    request_.order.keeps_ends = !request_.rows.per_ply;
  }

  /// Gives nothing at the end.
  std::optional<jobs::TrainingBatch> next(const Caller& caller) {
    tables_.require_own_process();
    const std::scoped_lock lock(reading_);
    if (!next_batch_) {
      next_batch_ = jobs::batches_of(
          open_board_engine(gpu_named(request_.device), request_.rows.backend.threads),
          tables_.job().schema(), layout_, request_.order);
    }
    return next_batch_([&] { return tables_.next(caller); });
  }

 private:
  BatchRequest request_;
  jobs::BatchLayout layout_;
  TableStream tables_;
  std::mutex reading_;
  jobs::NextBatch next_batch_;
};

}  // namespace gridmate::api
