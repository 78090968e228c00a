#include "host/python/arrow_fens.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "host/formats/excerpt.hpp"
#include "host/formats/simd.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::python {
namespace {

using Text = std::optional<std::string_view>;

/// Gives the text at a slot of an array's buffers, which counts its offset in.
using ReadSlot = std::function<Text(const ArrowArray&, std::int64_t)>;

/// Arrow does not promise that buffers are aligned.
template <class Element>
Element load(const ArrowArray& array, int buffer, std::int64_t slot) {
  return formats::load<Element>(static_cast<const char*>(array.buffers[buffer]) +
                                slot * sizeof(Element));
}

Text text_at(const ReadSlot& read, const ArrowArray& array, std::int64_t index) {
  const std::int64_t slot = array.offset + index;
  const bool has_nulls = array.null_count != 0 && array.n_buffers > 0 && array.buffers[0];
  if (has_nulls && (load<std::uint8_t>(array, 0, slot / 8) >> slot % 8 & 1) == 0) return {};
  return read(array, slot);
}

template <class Offset>
Text read_string(const ArrowArray& array, std::int64_t slot) {
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return std::string_view(bytes + load<Offset>(array, 1, slot),
                          bytes + load<Offset>(array, 1, slot + 1));
}

Text read_view(const ArrowArray& array, std::int64_t slot) {
  struct View {
    std::int32_t size, prefix, buffer, offset;
  };
  constexpr int kMostInlineBytes = 12;
  const auto view = load<View>(array, 1, slot);
  const char* start =
      view.size <= kMostInlineBytes
          ? static_cast<const char*>(array.buffers[1]) + slot * sizeof view + sizeof view.size
          : static_cast<const char*>(array.buffers[2 + view.buffer]) + view.offset;
  return std::string_view(start, view.size);
}

template <class Index>
ReadSlot through_dictionary(ReadSlot read) {
  return [read = std::move(read)](const ArrowArray& array, std::int64_t slot) {
    const auto index = load<Index>(array, 1, slot);
    if (std::cmp_less(index, 0) || std::cmp_greater_equal(index, array.dictionary->length)) {
      throw Error("an index of the Arrow column lies outside its dictionary");
    }
    return text_at(read, *array.dictionary, static_cast<std::int64_t>(index));
  };
}

ReadSlot reader_for(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if (schema.dictionary != nullptr) {
    const ReadSlot values = reader_for(*schema.dictionary);
    if (format == "c") return through_dictionary<std::int8_t>(values);
    if (format == "C") return through_dictionary<std::uint8_t>(values);
    if (format == "s") return through_dictionary<std::int16_t>(values);
    if (format == "S") return through_dictionary<std::uint16_t>(values);
    if (format == "i") return through_dictionary<std::int32_t>(values);
    if (format == "I") return through_dictionary<std::uint32_t>(values);
    if (format == "l") return through_dictionary<std::int64_t>(values);
    if (format == "L") return through_dictionary<std::uint64_t>(values);
  }
  if (format == "u" || format == "z") return read_string<std::int32_t>;
  if (format == "U" || format == "Z") return read_string<std::int64_t>;
  if (format == "vu" || format == "vz") return read_view;
  if (format == "n")
    return [](const ArrowArray& /*array*/, std::int64_t /*slot*/) { return Text(); };
  if (format != "+s") {
    throw BadArgument("FENs are strings, but the column has the Arrow type " +
                      formats::excerpt(format));
  }
  if (schema.n_children != 1) {
    throw BadArgument("this is a table of " + std::to_string(schema.n_children) +
                      " columns: give only its column of FENs");
  }
  return [read = reader_for(*schema.children[0])](const ArrowArray& array, std::int64_t slot) {
    return text_at(read, *array.children[0], slot);
  };
}

class ArrowFens final : public formats::Fens {
 public:
  explicit ArrowFens(const ArrowSchema& schema) : read_(reader_for(schema)) {}

  void add(Owned<ArrowArray> chunk) {
    starts_.push_back(size() + chunk.length);
    chunks_.push_back(std::move(chunk));
  }

  std::size_t size() const override { return starts_.back(); }

  Text at(std::size_t index) const override {
    const auto start = std::ranges::upper_bound(starts_, index) - 1;
    return text_at(read_, chunks_[start - starts_.begin()],
                   static_cast<std::int64_t>(index - *start));
  }

 private:
  ReadSlot read_;
  std::vector<Owned<ArrowArray>> chunks_;
  std::vector<std::size_t> starts_{0};
};

void check(int status, ArrowArrayStream& stream) {
  if (status == 0) return;
  const char* cause = stream.get_last_error(&stream);
  throw Error("cannot read the column of FENs: " +
              (cause != nullptr ? cause : std::generic_category().message(status)));
}

}  // namespace

std::shared_ptr<const formats::Fens> import_fens(const ArrowSchema& schema,
                                                 Owned<ArrowArray> array) {
  const auto fens = std::make_shared<ArrowFens>(schema);
  fens->add(std::move(array));
  return fens;
}

std::shared_ptr<const formats::Fens> import_fens(ArrowArrayStream& stream,
                                                 const std::function<void()>& poll) {
  Owned<ArrowSchema> schema;
  check(stream.get_schema(&stream, &schema), stream);
  const auto fens = std::make_shared<ArrowFens>(schema);
  while (true) {
    Owned<ArrowArray> chunk;
    check(stream.get_next(&stream, &chunk), stream);
    if (chunk.release == nullptr) return fens;
    fens->add(std::move(chunk));
    poll();
  }
}

}  // namespace gridmate::python
