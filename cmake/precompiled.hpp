// What most layers and tests include. It is compiled once for them: see Layer.cmake.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <future>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include "host/cluster/cluster.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/stream/streamer.hpp"
#include "host/system/limits.hpp"
