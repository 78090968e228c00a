#pragma once

#include "host/formats/arrow/table.hpp"
#include "host/formats/input.hpp"
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

/// Throws if the table has neither games nor positions, or a wanted column has no text. A row's
/// line is its number.
Recognition recognise_arrow(const std::shared_ptr<const ArrowTable>& table, const Extent* extent,
                            const ReadOptions& options);

}  // namespace gridmate::formats
