#pragma once

// Positions that are given as texts in memory.

#include <optional>
#include <string_view>

#include "host/jobs/label/job.hpp"

namespace gridmate::api {

/// What stands for a file's name in rows and messages.
inline constexpr std::string_view kFensSource = "fens";

inline constexpr std::size_t kUsualFenBytes = 64;

/// Texts, any of which may be missing. Any number of threads may read them at once.
class Fens {
 public:
  virtual ~Fens() = default;
  virtual std::size_t size() const = 0;
  virtual std::optional<std::string_view> at(std::size_t index) const = 0;
};

/// Why a text cannot be the one record that it stands for, or nothing.
std::string flaw_of(std::string_view text);

/// A record for each of `fens`, which must outlive the feed.
jobs::Feed feed_of(const Fens& fens, const formats::ReadOptions& options);

}  // namespace gridmate::api
