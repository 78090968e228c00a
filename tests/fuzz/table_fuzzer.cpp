// Whatever a text is taken for (CSV, JSON, EPD), its records must not depend on the chunks.

#include <cstdlib>

#include "tests/support/records.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  try {
    if (!gridmate::test::reads_the_same_in_pieces(text, {.tags = {"id", "2"}})) std::abort();
  } catch (const gridmate::Error&) {
    return 0;  // such as JSON that is cut short
  }
  return 0;
}
