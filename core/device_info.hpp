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
  std::string uuid;        ///< as nvidia-smi shows it
  int driver_version = 0;  ///< of CUDA: 13000 for 13.0
  int runtime_version = 0;
};

}  // namespace gridmate
