#pragma once

// Which tags some games have, and of what types their columns can be.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/table.hpp"

namespace gridmate::formats {

inline constexpr std::size_t kMostTagColumns = 500;

struct TagColumn {
  /// A value has one of these only if it would be spelt the same again.
  enum Type : std::uint8_t {
    kWhole = 1,   ///< "1500" and "-5"
    kSigned = 2,  ///< "+5" and "-5"
    kDate = 4,    ///< "2025.05.01"
    kTime = 8,    ///< "00:00:06"
  };

  std::string name;
  std::uint8_t types = kWhole | kSigned | kDate | kTime;  ///< those that all values have

  Field field() const;

  /// To a column of that field. Throws if the value is not of its type.
  void append(Column& column, std::string_view value) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, types);
  }
};

/// In the order in which they first came. Case does not count in names.
class TagColumns {
 public:
  /// These throw past kMostTagColumns.
  void add(std::string_view name, std::string_view value);
  void add(const TagColumns& later);

  const std::vector<TagColumn>& all() const { return columns_; }

 private:
  TagColumn& named(std::string_view name);

  std::vector<TagColumn> columns_;
  std::size_t next_ = 0;  ///< most games have their tags in one order
};

}  // namespace gridmate::formats
