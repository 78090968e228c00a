#pragma once

// The job of `gridmate label`, from PGN in memory to CSV in memory.

#include <cstdint>
#include <string>
#include <string_view>

#include "core/backend.hpp"

namespace gridmate::jobs::bench {

struct TextAnswer {
  std::string rows;              ///< with no header, and nothing that tells a game's place
  std::uint64_t streamed_games;  ///< those that a GPU has scanned and spelt itself
};

/// Labels `bytes` of text: `text` over and over.
TextAnswer run_text_job(Backend& backend, std::string_view text, std::uint64_t bytes);

}  // namespace gridmate::jobs::bench
