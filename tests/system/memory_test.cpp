#include <atomic>
#include <numeric>
#include <random>
#include <thread>

#include "host/system/memory_allowance.hpp"
#include "host/system/spill_array.hpp"
#include "tests/support/catch.hpp"

namespace gridmate::test {
namespace {

TEST_CASE("a list reads the same from memory and from disk", "[system]") {
  std::vector<int> values(3000);
  std::iota(values.begin(), values.end(), 0);
  system::SpillArray<int> list(GENERATE(0, 100, 4000, 20'000));
  std::mt19937 random(1);
  while (list.size() < values.size()) {
    list.append(std::span(values).subspan(list.size(),
                                          std::min(random() % 60, values.size() - list.size())));
    const std::size_t end = random() % (list.size() + 1);
    const std::size_t begin = random() % (end + 1);
    REQUIRE((list.read(begin, end) == std::vector(values.data() + begin, values.data() + end)));
  }
}

TEST_CASE("loans never pass their allowance", "[system][threads]") {
  system::MemoryAllowance allowance(10);
  std::atomic<std::size_t> lent = 0;
  std::atomic<bool> passed = false;
  std::vector<std::jthread> borrowers;
  for (const std::size_t bytes : {3, 4, 6, 10}) {
    borrowers.emplace_back([&, bytes] {
      for (int round = 0; round < 200; ++round) {
        const system::MemoryAllowance::Loan loan(allowance, bytes);
        if ((lent += bytes) > allowance.bytes()) passed = true;
        std::this_thread::yield();
        lent -= bytes;
      }
    });
  }
  borrowers.clear();
  CHECK_FALSE(passed);
}

}  // namespace
}  // namespace gridmate::test
