#pragma once

#include <string>
#include <string_view>

namespace gridmate::store {

/// Polars reads every file in a folder, the hidden ones too. So among parts in Parquet, the store's
/// own files are Parquet as well: a table without rows, whose pages are the content.
class ParquetWrapper {
 public:
  static constexpr std::string_view kExtension = ".parquet";

  /// `empty_table` is such a file without content. With none, files are left bare.
  explicit ParquetWrapper(std::string empty_table = {}) : empty_table_(std::move(empty_table)) {}

  bool is_bare() const { return empty_table_.empty(); }

  std::string wrapped(const std::string& content) const {
    return is_bare() ? content : std::string(empty_table_).insert(kMagic.size(), content);
  }

  /// The footer's size stands in the four bytes before its magic.
  static std::string unwrapped(const std::string& stored) {
    constexpr std::size_t kFrame = 2 * kMagic.size() + 4;
    if (stored.size() < kFrame || !stored.starts_with(kMagic) || !stored.ends_with(kMagic))
      return stored;
    std::size_t footer = 0;
    for (std::size_t i = 1; i <= 4; ++i)
      footer = footer << 8 | static_cast<unsigned char>(stored[stored.size() - kMagic.size() - i]);
    return footer > stored.size() - kFrame
               ? ""
               : stored.substr(kMagic.size(), stored.size() - kFrame - footer);
  }

 private:
  static constexpr std::string_view kMagic = "PAR1";

  std::string empty_table_;
};

}  // namespace gridmate::store
