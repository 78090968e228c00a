#pragma once

#include "host/formats/table.hpp"
#include "host/python/interpreter.hpp"

namespace gridmate::python {

/// A column for NumPy: its type's name, and copies of its validity, offsets and values. The values
/// of a list are its items.
nb::tuple buffers_of(const formats::Column& column);

/// The class GpuArrays, which makes arrays on a GPU, and those.
void bind_gpu_arrays(nb::module_& module);

}  // namespace gridmate::python
