#include "host/formats/arrow/values.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <utility>

#include "core/error.hpp"
#include "host/formats/records/records.hpp"
#include "host/formats/simd.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

using MaybeText = std::optional<std::string_view>;

constexpr std::int64_t kSecondsPerDay = 86'400;

/// Arrow does not promise that buffers are aligned. An array's own offset is counted in here.
template <class Element>
Element element(const ArrowArray& array, std::int64_t index, int buffer = 1) {
  return load<Element>(static_cast<const char*>(array.buffers[buffer]) +
                       (array.offset + index) * sizeof(Element));
}

bool bit_of(const ArrowArray& array, int buffer, std::int64_t index) {
  const std::int64_t slot = array.offset + index;
  return (static_cast<const std::uint8_t*>(array.buffers[buffer])[slot / 8] >> slot % 8 & 1) != 0;
}

bool is_null(const ArrowArray& array, std::int64_t index) {
  return array.null_count != 0 && array.buffers[0] != nullptr && !bit_of(array, 0, index);
}

/// Gives `make(Integer{})` for the integer type of this format, or else an empty result.
template <class Make>
auto for_integer(std::string_view format, Make make) -> decltype(make(0)) {
  if (format == "c") return make(std::int8_t{});
  if (format == "C") return make(std::uint8_t{});
  if (format == "s") return make(std::int16_t{});
  if (format == "S") return make(std::uint16_t{});
  if (format == "i") return make(std::int32_t{});
  if (format == "I") return make(std::uint32_t{});
  if (format == "l") return make(std::int64_t{});
  if (format == "L") return make(std::uint64_t{});
  return {};
}

/// `function` is a viewer or a writer of the dictionary's values.
template <class Function>
Function through_dictionary(std::string_view format, const Function& function) {
  if (!function) return {};
  return for_integer(format, [&]<class Index>(Index) -> Function {
    return [function](const ArrowArray& array, std::int64_t row, auto&... out) ->
           typename Function::result_type {
             if (is_null(array, row)) return {};
             const auto index = element<Index>(array, row);
             if (std::cmp_less(index, 0) || std::cmp_greater_equal(index, array.dictionary->length))
               throw Error("an index of an Arrow column lies outside its dictionary");
             return function(*array.dictionary, static_cast<std::int64_t>(index), out...);
           };
  });
}

template <class Offset>
MaybeText view_string(const ArrowArray& array, std::int64_t row) {
  if (is_null(array, row)) return std::nullopt;
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return std::string_view(bytes + element<Offset>(array, row),
                          bytes + element<Offset>(array, row + 1));
}

MaybeText view_string_view(const ArrowArray& array, std::int64_t row) {
  struct View {
    std::int32_t size, prefix, buffer, offset;
  };
  constexpr int kMostInlineBytes = 12;
  if (is_null(array, row)) return std::nullopt;
  const auto view = element<View>(array, row);
  const char* start = view.size <= kMostInlineBytes
                          ? static_cast<const char*>(array.buffers[1]) +
                                (array.offset + row) * sizeof view + sizeof view.size
                          : static_cast<const char*>(array.buffers[2 + view.buffer]) + view.offset;
  return std::string_view(start, view.size);
}

/// `spell(element)` gives the text of a value.
template <class Element, class Spell>
WriteValue spelling(Spell spell) {
  return [spell](const ArrowArray& array, std::int64_t row, ByteBuffer& out) {
    if (is_null(array, row)) return false;
    const auto value = element<Element>(array, row);
    if constexpr (std::is_floating_point_v<Element>) {
      if (std::isnan(value)) return false;  // pandas's null
    }
    out.append(spell(value));
    return true;
  };
}

template <class Number>
WriteValue numbers(Number /*type*/) {
  return spelling<Number>([](Number number) { return fmt::to_string(number); });
}

// ISO 8601, as formats for the six numbers from the year to the second.
constexpr const char* kIsoDate = "{:04}-{:02}-{:02}";
constexpr const char* kIsoTime = "{3:02}:{4:02}:{5:02}";
constexpr const char* kIsoDateAndTime = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}";

/// In UTC. `unit` is Arrow's letter for it, or 'D' for days.
template <class Ticks>
WriteValue times(const char* pattern, char unit) {
  const int digits = unit == 'm' ? 3 : unit == 'u' ? 6 : unit == 'n' ? 9 : 0;
  const auto per_second = static_cast<std::int64_t>(std::pow(10, digits));
  return spelling<Ticks>([=](std::int64_t ticks) {
    const std::int64_t part = (ticks % per_second + per_second) % per_second;
    const std::time_t seconds =
        unit == 'D' ? ticks * kSecondsPerDay : ticks / per_second - (ticks % per_second < 0);
    std::tm time{};
    if (gmtime_r(&seconds, &time) == nullptr) return fmt::to_string(ticks);
    const std::string whole =
        fmt::format(fmt::runtime(pattern), time.tm_year + 1900L, time.tm_mon + 1, time.tm_mday,
                    time.tm_hour, time.tm_min, time.tm_sec);
    return part == 0 ? whole : fmt::format("{}.{:0{}}", whole, part, digits);
  });
}

template <class Offset>
WriteValue lists(const ArrowSchema& type) {
  const WriteValue write = writer_for(*type.children[0]);
  if (!write) return {};
  return [write](const ArrowArray& array, std::int64_t row, ByteBuffer& out) {
    if (is_null(array, row)) return false;
    const auto first = element<Offset>(array, row);
    // Past the limit the row is an error, and a dictionary could make it of any size.
    const std::size_t limit = out.size() + kMaxRecordBytes;
    for (auto item = first; item < element<Offset>(array, row + 1) && out.size() <= limit; ++item) {
      if (item != first) out.append(" ");
      if (!write(*array.children[0], item, out)) out.append("null");
    }
    return true;
  };
}

template <class Offset, class Item>
WriteValue lists_of_numbers(std::int64_t none) {
  return [none](const ArrowArray& array, std::int64_t row, ByteBuffer& out) {
    if (is_null(array, row)) return false;
    const ArrowArray& items = *array.children[0];
    const auto first = element<Offset>(array, row);
    const auto end = element<Offset>(array, row + 1);
    char* at = out.room((end - first) * sizeof none);
    for (auto item = first; item < end; ++item, at += sizeof none) {
      const auto value = element<Item>(items, item);
      // A data frame has floats beside empty cells.
      const bool is_none = is_null(items, item) || !(std::abs(static_cast<double>(value)) < 0x1p62);
      const std::int64_t number = is_none ? none : static_cast<std::int64_t>(value);
      std::memcpy(at, &number, sizeof number);
    }
    out.commit(at);
    return true;
  };
}

template <class Offset>
MeasureValue list_sizes(const ArrowSchema& type) {
  return [measure = measurer_for(*type.children[0])](const ArrowArray& array, std::int64_t row) {
    std::size_t bytes = 0;
    if (is_null(array, row)) return bytes;
    for (auto item = element<Offset>(array, row); item < element<Offset>(array, row + 1); ++item)
      bytes += measure(*array.children[0], item) + 1;
    return bytes;
  };
}

/// `words` are a number in two's complement, lowest first, that counts units of 10^-scale.
template <std::size_t Count>
std::string decimal_text(std::array<std::uint32_t, Count> words, int scale) {
  const bool is_negative = words.back() >> 31 != 0;
  for (std::uint64_t carry = 1;
       std::uint32_t & word : std::span(words).first(is_negative ? Count : 0)) {
    word = static_cast<std::uint32_t>(carry += ~word);
    carry >>= 32;
  }
  std::string text(std::max(-scale, 0), '0');  // from its end
  for (int digit = 0; digit <= scale || digit == 0 || words != decltype(words){}; ++digit) {
    std::uint64_t rest = 0;
    for (std::size_t place = Count; place-- > 0; rest %= 10) {
      rest = rest << 32 | words[place];
      words[place] = static_cast<std::uint32_t>(rest / 10);
    }
    if (digit == scale && !text.empty()) text += '.';
    if (digit >= scale || rest != 0 || !text.empty()) text += static_cast<char>('0' + rest);
  }
  if (is_negative) text += '-';
  return {text.rbegin(), text.rend()};
}

template <std::size_t Bits>
WriteValue decimals_of(int scale) {
  using Limbs = std::array<std::uint32_t, Bits / 32>;
  return spelling<Limbs>([scale](const Limbs& words) { return decimal_text(words, scale); });
}

/// `format` is "d:PRECISION,SCALE", with ",BITS" unless those are 128.
WriteValue decimals(const char* format) {
  constexpr int kMostDigits = 76;
  int scale = 0;
  int bits = 128;
  // NOLINTNEXTLINE(cert-err34-c)
  if (std::sscanf(format, "d:%*9d,%9d,%9d", &scale, &bits) < 1 || std::abs(scale) > kMostDigits)
    return {};
  if (bits == 32) return decimals_of<32>(scale);
  if (bits == 64) return decimals_of<64>(scale);
  return bits == 128 ? decimals_of<128>(scale) : decimals_of<256>(scale);
}

}  // namespace

ViewValue viewer_for(const ArrowSchema& type) {
  const std::string_view format = type.format;
  if (type.dictionary != nullptr) return through_dictionary(format, viewer_for(*type.dictionary));
  if (format == "u" || format == "z") return view_string<std::int32_t>;
  if (format == "U" || format == "Z") return view_string<std::int64_t>;
  if (format == "vu" || format == "vz") return view_string_view;
  if (format != "n") return {};
  return [](const ArrowArray& /*array*/, std::int64_t /*row*/) { return MaybeText(); };
}

WriteValue writer_for(const ArrowSchema& type) {
  if (const ViewValue view = viewer_for(type)) {
    return [view](const ArrowArray& array, std::int64_t row, ByteBuffer& out) {
      const MaybeText text = view(array, row);
      if (text) out.append(*text);
      return text.has_value();
    };
  }
  std::string_view format = type.format;
  if (type.dictionary != nullptr) return through_dictionary(format, writer_for(*type.dictionary));
  if (format == "b") {
    return [](const ArrowArray& array, std::int64_t row, ByteBuffer& out) {
      if (is_null(array, row)) return false;
      out.append(bit_of(array, 1, row) ? "true" : "false");
      return true;
    };
  }
  if (format == "f") return numbers(float{});
  if (format == "g") return numbers(double{});
  if (format.starts_with("d:")) return decimals(type.format);
  if (format == "+l") return lists<std::int32_t>(type);
  if (format == "+L") return lists<std::int64_t>(type);
  if (format == "tdD") return times<std::int32_t>(kIsoDate, 'D');
  if (format == "tdm") return times<std::int64_t>(kIsoDate, 'm');
  if (format == "tts" || format == "ttm") return times<std::int32_t>(kIsoTime, format[2]);
  if (format == "ttu" || format == "ttn") return times<std::int64_t>(kIsoTime, format[2]);
  if (consume(format, "ts")) return times<std::int64_t>(kIsoDateAndTime, format[0]);
  return for_integer(format, [](auto integer) { return numbers(integer); });
}

WriteValue numbers_writer_for(const ArrowSchema& type, std::int64_t none) {
  const std::string_view format = type.format;
  if (format == "n") return writer_for(type);
  if ((format != "+l" && format != "+L") || type.children[0]->dictionary != nullptr) return {};
  const auto of = [&]<class Item>(Item /*type*/) {
    return format == "+l" ? lists_of_numbers<std::int32_t, Item>(none)
                          : lists_of_numbers<std::int64_t, Item>(none);
  };
  const std::string_view item = type.children[0]->format;
  return item == "l"   ? of(std::int64_t{})
         : item == "i" ? of(std::int32_t{})
         : item == "g" ? of(double{})
                       : WriteValue();
}

Metadata metadata_of(const ArrowSchema& schema) {
  const char* at = schema.metadata;
  const auto take_size = [&at] {
    return load<std::int32_t>(std::exchange(at, at + sizeof(std::int32_t)));
  };
  const auto take_text = [&] {
    const std::int32_t size = take_size();
    return std::string(std::exchange(at, at + size), size);
  };
  Metadata metadata;
  for (std::int32_t pairs = at != nullptr ? take_size() : 0; pairs > 0; --pairs) {
    std::string key = take_text();
    metadata.emplace(std::move(key), take_text());
  }
  return metadata;
}

MeasureValue measurer_for(const ArrowSchema& type) {
  if (const ViewValue view = viewer_for(type)) {
    return [view](const ArrowArray& array, std::int64_t row) {
      return view(array, row).value_or("").size();
    };
  }
  const std::string_view format = type.format;
  if (type.dictionary != nullptr) return through_dictionary(format, measurer_for(*type.dictionary));
  if (format == "+l") return list_sizes<std::int32_t>(type);
  if (format == "+L") return list_sizes<std::int64_t>(type);
  return [](const ArrowArray& /*array*/, std::int64_t /*row*/) { return sizeof(double); };
}

}  // namespace gridmate::formats
