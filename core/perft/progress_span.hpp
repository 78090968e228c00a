#pragma once

#include <cstddef>

namespace gridmate {

/// A stretch of a job's progress, which runs from 0 to 1.
struct ProgressSpan {
  double begin = 0;
  double end = 1;

  double at(std::size_t done, std::size_t total) const {
    return begin + (end - begin) * static_cast<double>(done) / static_cast<double>(total);
  }

  ProgressSpan part(std::size_t first, std::size_t last, std::size_t total) const {
    return {at(first, total), at(last, total)};
  }
};

}  // namespace gridmate
