#pragma once

#include <chrono>
#include <string>

#include "host/cli/command.hpp"

namespace gridmate::cli {

struct BenchOptions {
  std::chrono::milliseconds time = std::chrono::seconds(30);
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  bool burn_in = false;
  double tolerance = 0.15;
  std::size_t expected_devices = 0;  ///< 0 for any number
  std::string json;
  std::string report;
  std::string compare;
  std::string version;  ///< of gridmate
};

/// Times and checks every device of every rank, and names those that fail.
ExitStatus run_bench(const BenchOptions& options, const SharedOptions& shared);

}  // namespace gridmate::cli
