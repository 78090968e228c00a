#include "host/python/interpreter.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "include/gridmate/gridmate.hpp"

namespace gridmate::python {
namespace {

/// It shares the array's memory, and keeps that alive.
template <class... Framework>
nb::object exported(const Array& array, void* stream) {
  const bool on_host = array.gpu() == kHost;
  return nb::cast(
      nb::ndarray<Framework...>(array.data(stream), array.shape().size(), array.shape().data(),
                                nb::find(array), nullptr, {array.type().kind, array.type().bits, 1},
                                on_host ? nb::device::cpu::value : nb::device::cuda::value,
                                on_host ? 0 : array.gpu()),
      nb::rv_policy::reference);
}

/// As NumPy names it.
std::string dtype_of(const Array& array) {
  const std::string_view kinds = "iuf???b";  // by ElementType::Kind
  return kinds.at(array.type().kind) + std::to_string(array.type().bytes());
}

/// Of an Array, a NumPy array or a DLPack capsule.
ArrayView view_of(const std::string& name, nb::handle source) {
  const auto require_one = [&](std::size_t dimensions) {
    if (dimensions == 1) return;
    throw BadArgument(name + " must have one dimension, not " + std::to_string(dimensions));
  };
  if (nb::isinstance<Array>(source)) {
    const auto& own = nb::cast<const Array&>(source);
    require_one(own.shape().size());
    return own;
  }
  const auto array = std::make_shared<nb::ndarray<nb::ro>>(nb::cast<nb::ndarray<nb::ro>>(source));
  require_one(array->ndim());
  ArrayView view;
  view.data = array->data();
  view.size = array->size();
  view.type = {static_cast<ElementType::Kind>(array->dtype().code), array->dtype().bits};
  view.gpu = array->device_type() == nb::device::cpu::value ? kHost : array->device_id();
  view.stride = array->stride(0);
  view.owner = array;
  return view;
}

void bind_array(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def("shape", &Array::shape)
      .def("dtype", dtype_of)
      .def("gpu", &Array::gpu)
      .def("view", [](const Array& array) { return exported<nb::numpy>(array, nullptr); })
      .def("capsule",
           [](const Array& array, std::uintptr_t stream) {
             // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how DLPack names a stream
             return exported<>(array, reinterpret_cast<void*>(stream));
           })
      .def("copy_to",
           [](const Array& array, const nb::ndarray<nb::c_contig, nb::device::cpu>& host) {
             if (host.nbytes() != array.size() * array.type().bytes())
               throw BadArgument("the copy has another size");
             without_gil([&] { array.copy_to(host.data(), array.type()); });
           });
}

/// A method of Boards that takes an array, as a function that runs it without the GIL.
template <class Method>
auto with_array(const char* name, Method method) {
  return [name, method](Boards& boards, nb::handle array) {
    const ArrayView view = view_of(name, array);
    return without_gil([&] { return (boards.*method)(view); });
  };
}

}  // namespace

void bind_boards(nb::module_& module) {
  const nb::call_guard<WithoutGil> unlocked;
  bind_array(module);
  nb::class_<BoardsOptions>(module, "BoardsOptions")
      .def(nb::init<std::string, std::string, bool, int>());
  nb::class_<Boards>(module, "Boards")
      .def("size", &Boards::size)
      .def("gpu", &Boards::gpu)
      .def("legal_mask", &Boards::legal_mask, unlocked)
      .def("planes", &Boards::planes, unlocked)
      .def("random_moves", &Boards::random_moves, unlocked)
      .def("ended", &Boards::ended, unlocked)
      .def("outcome", &Boards::outcome, unlocked)
      .def("result", &Boards::result, unlocked)
      .def("move_index", &Boards::move_index, unlocked)
      .def("fens", &Boards::fens, unlocked)
      .def("step", with_array("move_index", &Boards::step))
      .def("reset", with_array("mask", &Boards::reset))
      .def("take", with_array("indices", &Boards::take))
      .def("uci", with_array("move_index", &Boards::uci));
  module.def("initial_boards", [](std::size_t count, const BoardsOptions& options) {
    return without_gil([&] { return Boards(count, options); });
  });
  module.attr("OUTCOMES") = outcome_names();
}

}  // namespace gridmate::python
