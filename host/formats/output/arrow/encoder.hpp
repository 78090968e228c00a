#pragma once

// Arrow and the libraries behind it take long to load, so they are linked into a module that is
// loaded only when it is needed. This is all that passes between the two for writing.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "host/formats/arrow/table.hpp"
#include "host/formats/table.hpp"

namespace gridmate::formats {

/// Writes a file of row groups, whose columns are encoded apart from each other.
class GroupEncoder {
 public:
  /// Takes the next bytes of the file.
  using Sink = std::function<void(std::string_view)>;

  /// Gives the values of one column of a group, some at a time, and then nothing.
  using NextValues = std::function<std::optional<Column>()>;

  /// What only the encoder that has made it can read.
  using Encoded = std::shared_ptr<const void>;

  virtual ~GroupEncoder() = default;

  /// Any number of threads may call it at once.
  virtual Encoded encode(std::size_t column, const NextValues& next) const = 0;

  virtual void write_group(std::span<const Encoded> columns) = 0;
  virtual void close() = 0;
};

/// The module's entry point. The caller owns the result.
extern "C" GroupEncoder* gridmate_new_group_encoder(ArrowFileKind kind, const Schema& schema,
                                                    const GroupEncoder::Sink& sink);

}  // namespace gridmate::formats
