#pragma once

#include "host/python/interpreter.hpp"

namespace gridmate::python {

/// The library's Boards, and the Arrays that they and batches give.
void bind_boards(nb::module_& module);

}  // namespace gridmate::python
