#pragma once

#include <string>
#include <vector>

namespace gridmate::formats {

/// A guess at some inputs, made without reading them.
struct LikelyText {
  double bytes = 0;
  double unpacking_seconds = 0;  ///< of one thread
  double in_order_seconds = 0;   ///< the part of those that only one thread can do
};

/// Of files, folders and "-". A pipe is taken to be endless plain text.
LikelyText likely_text(const std::vector<std::string>& inputs);

}  // namespace gridmate::formats
