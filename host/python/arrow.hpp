#pragma once

// Rows and records as Python hands them over, through Arrow's capsules.

#include <memory>
#include "host/api/library/row_job.hpp"
#include "host/formats/arrow/memory.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/table.hpp"
#include "host/python/interpreter.hpp"

namespace gridmate::python {

// The names under which Python passes the structs of the Arrow C interfaces.

using formats::Owned;

template <class Struct>
inline constexpr const char* kCapsuleName = nullptr;
template <>
inline constexpr const char* kCapsuleName<ArrowSchema> = "arrow_schema";
template <>
inline constexpr const char* kCapsuleName<ArrowArray> = "arrow_array";
template <>
inline constexpr const char* kCapsuleName<ArrowArrayStream> = "arrow_array_stream";

/// The caller must release what these return.
ArrowSchema export_schema(const formats::Schema& schema);

/// The array shares the table's memory.
ArrowArray export_table(const std::shared_ptr<const formats::Table>& table);

/// Null unless the table is one column of strings or bytes.
std::shared_ptr<const formats::Fens> texts_of(
    const std::shared_ptr<const formats::MemoryTable>& table);

/// A new run of the job, which starts when its first batch is asked for. It may be read on any
/// thread, with or without the GIL. The caller must release it.
ArrowArrayStream export_stream(std::shared_ptr<api::RowJob> job);

// Columns and tables from Python's objects.

/// Copies the items that are `str` or `bytes`. Any other is a missing text.
std::shared_ptr<const formats::Fens> fens_from_items(const nb::iterable& items);

/// From an object that has `__arrow_c_stream__` or `__arrow_c_array__`.
std::shared_ptr<const formats::MemoryTable> table_from_arrow(nb::handle source);

}  // namespace gridmate::python
