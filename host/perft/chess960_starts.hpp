#pragma once

#include "core/position.hpp"

namespace gridmate::jobs {

inline constexpr int kChess960Starts = 960;

/// By Scharnagl's number, from 0. That of standard chess is 518.
Position chess960_start(int number);

}  // namespace gridmate::jobs
