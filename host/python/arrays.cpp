#include "host/python/arrays.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "host/api/session.hpp"

namespace gridmate::python {
namespace {

template <class Element>
using HostArray = nb::ndarray<const Element, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Element>
std::span<const Element> span_of(const HostArray<Element>& array) {
  return {array.data(), array.size()};
}

template <class Range>
nb::bytes bytes_of(const Range& range) {
  return nb::bytes(range.data(), range.size() * sizeof(range[0]));
}

struct GpuArrays {
  std::unique_ptr<GpuArrayMaker> maker;
  int gpu = 0;
};

struct GpuBytes {
  std::unique_ptr<GpuArray> array;
  int gpu = 0;
  std::size_t size = 0;
};

template <class Make>
GpuBytes* made(const GpuArrays& arrays, std::size_t size, Make make) {
  return new GpuBytes{without_gil([&] { return make(*arrays.maker); }), arrays.gpu, size};
}

}  // namespace

nb::tuple buffers_of(const formats::Column& column) {
  constexpr std::array kNames = {"bool", "int", "uint", "real", "text", "text", "list"};
  const char* const name = kNames.at(static_cast<std::size_t>(column.type()));
  const auto bits = [](const formats::Bitmap& bitmap) {
    return nb::bytes(bitmap.data(), (bitmap.size() + 7) / 8);
  };
  if (column.type() == Type::kList) {
    const formats::ListItems lists(column);
    return nb::make_tuple(name, bits(column.validity()), bytes_of(lists.offsets),
                          bytes_of(lists.items));
  }
  return nb::make_tuple(
      name, bits(column.validity()), bytes_of(column.offsets()),
      column.type() == Type::kBool ? bits(column.bools()) : bytes_of(column.values()));
}

void bind_gpu_arrays(nb::module_& module) {
  nb::class_<GpuBytes>(module, "GpuBytes")
      .def("capsule",
           [](const GpuBytes& bytes, const std::vector<std::size_t>& shape, std::uint8_t code,
              std::uint8_t bits) {
             return nb::cast(
                 nb::ndarray<>(bytes.array->data(), shape.size(), shape.data(), nb::find(bytes),
                               nullptr, {code, bits, 1}, nb::device::cuda::value, bytes.gpu),
                 nb::rv_policy::reference);
           })
      .def("read", [](const GpuBytes& bytes) {
        std::vector<std::byte> host(bytes.size);
        run_without_gil([&] { bytes.array->copy_to(host); });
        return bytes_of(host);
      });
  nb::class_<GpuArrays>(module, "GpuArrays")
      .def("copy",
           [](const GpuArrays& arrays, const HostArray<std::uint8_t>& bytes) {
             return made(arrays, bytes.size(), [&](GpuArrayMaker& maker) {
               return maker.copy(std::as_bytes(span_of(bytes)));
             });
           })
      .def("spread",
           [](const GpuArrays& arrays, const HostArray<std::uint64_t>& words, int planes,
              int number_plane) {
             return made(arrays, 64 * words.size(), [&](GpuArrayMaker& maker) {
               return maker.spread(span_of(words), planes, number_plane);
             });
           })
      .def("mark",
           [](const GpuArrays& arrays, const HostArray<std::uint32_t>& places, std::size_t size) {
             return made(arrays, size,
                         [&](GpuArrayMaker& maker) { return maker.mark(span_of(places), size); });
           });
  module.def("gpu_arrays", [](int gpu) {
    return new GpuArrays{without_gil([gpu] { return open_array_maker(gpu); }), gpu};
  });
}

}  // namespace gridmate::python
