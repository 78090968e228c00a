#include "host/api/library/batch_stream.hpp"

#include <algorithm>

namespace gridmate::api {
namespace {

jobs::BatchLayout layout_of(const BatchRequest& request) {
  return {jobs::plane_kind_named(request.planes), request.rows.move_space, request.legal_mask,
          std::ranges::count(request.rows.columns, "mover_result") > 0};
}

/// The job whose rows the batches are made of.
jobs::LabelRequest samples_for(const BatchRequest& request, const jobs::BatchLayout& layout) {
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

}  // namespace

BatchStream::BatchStream(BatchRequest request, const Caller& caller)
    : request_(std::move(request)),
      layout_(layout_of(request_)),
      tables_(RowJob::plan(samples_for(request_, layout_), caller)) {
  request_.order.keeps_ends = !request_.rows.per_ply;
}

std::optional<jobs::TrainingBatch> BatchStream::next(const Caller& caller) {
  tables_.require_own_process();
  const std::scoped_lock lock(reading_);
  if (!next_batch_) {
    next_batch_ = jobs::batches_of(
        open_board_engine(gpu_named(request_.device), request_.rows.backend.threads),
        tables_.job().schema(), layout_, request_.order);
  }
  return next_batch_([&] { return tables_.next(caller); });
}

}  // namespace gridmate::api
