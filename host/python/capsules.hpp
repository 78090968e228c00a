#pragma once

// The names under which Python passes the structs of the Arrow C interfaces.

#include "host/formats/arrow/abi.hpp"

namespace gridmate::python {

using formats::kArrowNullable;
using formats::Owned;

template <class Struct>
inline constexpr const char* kCapsuleName = nullptr;
template <>
inline constexpr const char* kCapsuleName<ArrowSchema> = "arrow_schema";
template <>
inline constexpr const char* kCapsuleName<ArrowArray> = "arrow_array";
template <>
inline constexpr const char* kCapsuleName<ArrowArrayStream> = "arrow_array_stream";

}  // namespace gridmate::python
