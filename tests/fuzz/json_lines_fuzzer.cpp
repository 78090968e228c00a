// Any JSON Lines must give the same records wherever the chunks are cut.

#include <cstdlib>

#include "tests/support/records.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text = R"({"fen":""})"
                           "\n" +
                           std::string(data, data + size);
  if (!gridmate::test::reads_the_same_in_pieces(text, {.tags = {"id", "evals"}})) std::abort();
  return 0;
}
