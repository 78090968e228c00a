#include <algorithm>
#include <array>
#include <system_error>

#include "host/formats/arrow/values.hpp"
#include "host/python/arrow.hpp"

namespace gridmate::python {
namespace {

class ArrowTexts final : public formats::Fens {
 public:
  ArrowTexts(std::shared_ptr<const formats::MemoryTable> table, formats::ViewValue view)
      : table_(std::move(table)), view_(std::move(view)) {
    for (std::size_t group = 0; group < table_->group_count(); ++group) {
      blocks_.push_back(table_->block(group, std::array{0}));
      starts_.push_back(starts_.back() + blocks_.back().size);
    }
  }

  std::size_t size() const override { return starts_.back(); }

  std::optional<std::string_view> at(std::size_t index) const override {
    const auto start = std::ranges::upper_bound(starts_, index) - 1;
    const formats::ArrowBlock& block = blocks_[start - starts_.begin()];
    return view_(*block.columns[0], block.first + static_cast<std::int64_t>(index - *start));
  }

 private:
  std::shared_ptr<const formats::MemoryTable> table_;
  formats::ViewValue view_;
  std::vector<formats::ArrowBlock> blocks_;
  std::vector<std::size_t> starts_{0};
};

void check(int status, ArrowArrayStream& stream) {
  if (status == 0) return;
  const char* cause = stream.get_last_error(&stream);
  throw Error("cannot read the Arrow stream: " +
              (cause != nullptr ? cause : std::generic_category().message(status)));
}

/// Reads the stream to its end. It copies no values.
std::shared_ptr<const formats::MemoryTable> import_table(ArrowArrayStream& stream) {
  Owned<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema), stream);
  const auto table = std::make_shared<formats::MemoryTable>(std::move(schema));
  while (true) {
    Owned<ArrowArray> chunk;
    check(stream.get_next(&stream, &chunk), stream);
    if (chunk.release == nullptr) return table;
    table->add(std::move(chunk));
    check_signals();
  }
}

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

std::shared_ptr<const formats::Fens> texts_of(
    const std::shared_ptr<const formats::MemoryTable>& table) {
  if (table->schema().n_children != 1) return nullptr;
  formats::ViewValue view = formats::viewer_for(*table->schema().children[0]);
  return view ? std::make_shared<ArrowTexts>(table, std::move(view)) : nullptr;
}

std::shared_ptr<const formats::Fens> fens_from_items(const nb::iterable& items) {
  const auto fens = std::make_shared<CopiedFens>();
  for (const nb::handle item : items) {
    fens->add(item);
    if (fens->size() % kItemsBetweenPolls == 0) without_gil(check_signals);
  }
  return fens;
}

std::shared_ptr<const formats::MemoryTable> table_from_arrow(nb::handle source) {
  if (nb::hasattr(source, "__arrow_c_stream__")) {
    auto stream = take<ArrowArrayStream>(source.attr("__arrow_c_stream__")());
    return without_gil([&] { return import_table(stream); });
  }
  const nb::object capsules = source.attr("__arrow_c_array__")();
  const auto table = std::make_shared<formats::MemoryTable>(take<ArrowSchema>(capsules[0]));
  table->add(take<ArrowArray>(capsules[1]));
  return table;
}

}  // namespace gridmate::python
