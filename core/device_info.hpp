#pragma once

#include <cstddef>
#include <string>

namespace gridmate {

/// One GPU, as its driver describes it.
struct DeviceInfo {
  int index = 0;
  std::string name;
  std::size_t memory = 0;
  int multiprocessors = 0;
  int compute_capability = 0;  ///< 90 for 9.0
  std::string pci_address;
};

}  // namespace gridmate
