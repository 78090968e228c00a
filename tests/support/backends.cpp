#include "tests/support/backends.hpp"

#include <cstdlib>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace gridmate::test {

bool gpu_available() {
  std::string reason;
  try {
    list_devices();
    return true;
  } catch (const Error& error) {
    reason = error.what();
  }
  const char* required = std::getenv("GRIDMATE_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1") {
    FAIL("GRIDMATE_REQUIRE_GPU is set, but there is " << reason);
  }
  // CTest looks for these words.
  WARN("GPU test skipped: " << reason);
  return false;
}

}  // namespace gridmate::test
