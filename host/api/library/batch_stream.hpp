#pragma once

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

/// One reading of a label job, as batches for training.
class BatchStream {
 public:
  /// Throws if the request makes no sense. The job and the device start with the first batch.
  BatchStream(BatchRequest request, const Caller& caller);

  /// Gives nothing at the end.
  std::optional<jobs::TrainingBatch> next(const Caller& caller);

 private:
  BatchRequest request_;
  jobs::BatchLayout layout_;
  TableStream tables_;
  std::mutex reading_;
  jobs::NextBatch next_batch_;
};

}  // namespace gridmate::api
