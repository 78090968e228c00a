#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

/// Splits JSON objects into their fields. A value that is no string is left as it is written, so
/// that NaN, or a number of any size, harms nothing.
class JsonObjectReader {
 public:
  struct Field {
    std::string_view name;
    std::string_view value;
    bool is_string = false;

    bool is_object() const { return !is_string && value.starts_with('{'); }
    bool is_null() const { return !is_string && (value == "null" || value == "NaN"); }
  };

  JsonObjectReader();
  ~JsonObjectReader();

  /// Null unless the text is one whole object. The fields last until the next call.
  const std::vector<Field>* read(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

void append_minified(std::string_view json, ByteBuffer& out);

}  // namespace gridmate::formats
