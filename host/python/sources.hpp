#pragma once

// Columns and tables from Python's objects.

#include <memory>

#include "host/formats/arrow/memory.hpp"
#include "host/formats/records/fens.hpp"
#include "host/python/interpreter.hpp"

namespace gridmate::python {

/// Copies the items that are `str` or `bytes`. Any other is a missing text.
std::shared_ptr<const formats::Fens> fens_from_items(const nb::iterable& items);

/// From an object that has `__arrow_c_stream__` or `__arrow_c_array__`.
std::shared_ptr<const formats::MemoryTable> table_from_arrow(nb::handle source);

}  // namespace gridmate::python
