#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

/// Finds the records in JSON that does not give each a line. It follows only strings and brackets,
/// so the text may be of any size, and a fault within a record harms no other.
class JsonCutter {
 public:
  /// Whether the array under this key, which is empty for a bare one, holds records.
  using IsWanted = std::function<bool(const std::string& key)>;

  struct Record {
    std::string_view text;  ///< cut short if it is too long
    std::uint64_t line;     ///< the lines before it
  };

  /// Without `is_wanted`, the records are the outermost objects.
  explicit JsonCutter(IsWanted is_wanted = {}) : is_wanted_(std::move(is_wanted)) {}

  /// Takes the next bytes, and tells of each record that ends within them.
  void feed(std::string_view bytes, const std::function<void(Record)>& take);

  bool is_between_values() const { return depth_ == 0 && !in_string_ && !in_record_; }
  std::uint64_t lines() const { return lines_; }

  /// The key of the array that was last entered.
  const std::string& key() const { return key_; }

  /// Those of the other arrays of objects.
  const std::set<std::string>& skipped_keys() const { return skipped_keys_; }

 private:
  void step(char c);
  std::size_t skip_string(std::string_view bytes);
  bool is_at_record_level() const { return is_wanted_ ? depth_ == array_depth_ : depth_ == 0; }

  IsWanted is_wanted_;
  std::int64_t depth_ = 0;
  std::optional<std::int64_t> array_depth_;  ///< within an array of records
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_record_ = false;
  char last_ = 0;  ///< outside strings and records, and not blank
  std::uint64_t lines_ = 0;
  std::uint64_t record_line_ = 0;
  ByteBuffer record_;  ///< what earlier bytes held of it
  std::string last_string_;
  std::string key_;
  std::set<std::string> skipped_keys_;
};

}  // namespace gridmate::formats
