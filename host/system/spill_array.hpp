#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "host/system/disk_file.hpp"

namespace gridmate::system {

/// A list that only grows. What passes `memory` bytes goes to a file that has no name.
template <class T>
class SpillArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// `folder` is as for DiskFile::scratch().
  explicit SpillArray(std::size_t memory, std::string folder = {})
      : most_held_(memory / sizeof(T)), folder_(std::move(folder)) {}

  std::size_t size() const { return spilt_ + held_.size(); }

  void append(std::span<const T> values) {
    const std::size_t wanted = held_.size() + values.size();
    if (wanted > most_held_) {
      spill(held_);
      held_.clear();
      return spill(values);
    }
    if (wanted > held_.capacity()) held_.reserve(std::min(2 * wanted, most_held_));
    held_.insert(held_.end(), values.begin(), values.end());
  }

  /// A copy of the values from `begin` up to `end`.
  std::vector<T> read(std::size_t begin, std::size_t end) const {
    std::vector<T> values(std::clamp(spilt_, begin, end) - begin);
    if (file_ && !values.empty())
      file_->read_at(begin * sizeof(T), std::as_writable_bytes(std::span(values)));
    if (end > spilt_) {
      values.insert(values.end(), held_.data() + (std::max(begin, spilt_) - spilt_),
                    held_.data() + (end - spilt_));
    }
    return values;
  }

 private:
  void spill(std::span<const T> values) {
    if (!file_) file_ = DiskFile::scratch(folder_);
    file_->append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    spilt_ += values.size();
  }

  std::size_t most_held_;
  std::string folder_;
  std::optional<DiskFile> file_;
  std::size_t spilt_ = 0;
  std::vector<T> held_;  ///< those after the ones in the file
};

}  // namespace gridmate::system
