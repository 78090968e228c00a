#include "host/python/arrow.hpp"

namespace gridmate::python {
namespace {

constexpr std::size_t kItemsBetweenPolls = 1 << 16;

class CopiedFens final : public formats::Fens {
 public:
  void add(nb::handle item) {
    const bool is_text = nb::isinstance<nb::str>(item) || nb::isinstance<nb::bytes>(item);
    if (is_text) append(item);
    present_.push_back(is_text);
    offsets_.push_back(bytes_.size());
  }

  std::size_t size() const override { return present_.size(); }

  std::optional<std::string_view> at(std::size_t index) const override {
    if (!present_[index]) return std::nullopt;
    return std::string_view(bytes_.data() + offsets_[index], bytes_.data() + offsets_[index + 1]);
  }

 private:
  void append(nb::handle text) {
    PyObject* object = text.ptr();
    if (PyBytes_Check(object)) {
      bytes_.append(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
    } else if (PyUnicode_IS_COMPACT_ASCII(object)) {
      bytes_.append(static_cast<const char*>(PyUnicode_DATA(object)), PyUnicode_GET_LENGTH(object));
    } else {
      append(text.attr("encode")("utf-8", "replace"));  // it may hold a lone surrogate
    }
  }

  std::string bytes_;
  std::vector<std::size_t> offsets_{0};
  std::vector<bool> present_;
};

template <class Struct>
Owned<Struct> take(nb::handle capsule) {
  auto* contents = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Struct>));
  if (contents == nullptr) throw nb::python_error();
  if (contents->release == nullptr) throw Error("the Arrow column has been read already");
  return Owned<Struct>(contents);
}

}  // namespace

std::shared_ptr<const formats::Fens> fens_from_items(const nb::iterable& items) {
  const auto fens = std::make_shared<CopiedFens>();
  for (const nb::handle item : items) {
    fens->add(item);
    if (fens->size() % kItemsBetweenPolls == 0) run_without_gil(check_signals);
  }
  return fens;
}

std::shared_ptr<const formats::MemoryTable> table_from_arrow(nb::handle source) {
  if (nb::hasattr(source, "__arrow_c_stream__")) {
    auto stream = take<ArrowArrayStream>(source.attr("__arrow_c_stream__")());
    return without_gil([&] { return import_table(stream, check_signals); });
  }
  const nb::object capsules = source.attr("__arrow_c_array__")();
  const auto table = std::make_shared<formats::MemoryTable>(take<ArrowSchema>(capsules[0]));
  table->add(take<ArrowArray>(capsules[1]));
  return table;
}

}  // namespace gridmate::python
