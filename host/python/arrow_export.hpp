#pragma once

#include <memory>

#include "host/formats/table.hpp"
#include "host/python/capsules.hpp"

namespace gridmate::python {

/// The caller must release what these return.
ArrowSchema export_schema(const formats::Schema& schema);

/// The array shares the table's memory.
ArrowArray export_table(const std::shared_ptr<const formats::Table>& table);

}  // namespace gridmate::python
