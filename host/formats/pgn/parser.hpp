#pragma once

#include <string>

#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// Gives a game the error that its replay ran into, naming the move as it is written.
void report_fault(const RecordBatch& batch, const Replay& replay, Record& record);

}  // namespace gridmate::formats
