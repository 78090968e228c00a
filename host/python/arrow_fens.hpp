#pragma once

#include <memory>

#include "host/api/library/background.hpp"
#include "host/formats/records/fens.hpp"
#include "host/python/arrow_abi.hpp"

namespace gridmate::python {

// Both take strings or bytes in any of Arrow's layouts, a dictionary of those, or a table of one
// such column, and throw BadArgument for other types. They copy no text.

std::shared_ptr<const formats::Fens> import_fens(const ArrowSchema& schema,
                                                 Owned<ArrowArray> array);

/// Reads the stream to its end.
std::shared_ptr<const formats::Fens> import_fens(ArrowArrayStream& stream,
                                                 const std::function<void()>& poll);

}  // namespace gridmate::python
