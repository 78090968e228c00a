// Whatever a plain scanner accepts, the tolerant reader must read in the same way.

#include <cstdlib>

#include "tests/support/plain.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const char* first_line : {"[Event \"\"]\n", "k7/8/8/8/8/8/8/K7 w - -\n", "White,fen\n"}) {
    const std::string text = first_line + std::string(data, data + size);
    if (!gridmate::test::check_plain(text, {.tags = {"White", "id"}, .annotations = size % 2 == 0})
             .agrees)
      std::abort();
  }
  return 0;
}
