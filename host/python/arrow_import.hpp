#pragma once

#include <functional>
#include <memory>

#include "host/formats/arrow/memory.hpp"
#include "host/formats/records/fens.hpp"
#include "host/python/capsules.hpp"

namespace gridmate::python {

/// Reads the stream to its end. It copies no values.
std::shared_ptr<const formats::MemoryTable> import_table(ArrowArrayStream& stream,
                                                         const std::function<void()>& poll);

/// Null unless the table is one column of strings or bytes.
std::shared_ptr<const formats::Fens> texts_of(
    const std::shared_ptr<const formats::MemoryTable>& table);

}  // namespace gridmate::python
