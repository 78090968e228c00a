#pragma once

#include <memory>

#include "host/api/library/row_job.hpp"
#include "host/python/capsules.hpp"

namespace gridmate::python {

/// A new run of the job, which starts when its first batch is asked for. It may be read on any
/// thread, with or without the GIL. The caller must release it.
ArrowArrayStream export_stream(std::shared_ptr<api::RowJob> job);

}  // namespace gridmate::python
