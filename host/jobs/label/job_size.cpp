#include "host/jobs/label/job_size.hpp"

#include <filesystem>

namespace gridmate::jobs {

bool worth_a_gpu(const std::vector<std::string>& inputs) {
  std::uintmax_t bytes = 0;
  for (const std::string& input : inputs) {
    std::error_code no_size;
    bytes += std::filesystem::file_size(input, no_size);
    if (no_size) return true;
  }
  return bytes >= kBytesWorthAGpu;
}

}  // namespace gridmate::jobs
