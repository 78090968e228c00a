#include "host/cpu/backend.hpp"

#include <string>

#include "host/cpu/dispatch.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(std::size_t memory) : memory_(memory) {}

  std::string description() const override {
    const std::size_t threads = thread_count();
    return "cpu (" + std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") +
           (uses_avx2() ? "AVX2)" : "portable)");
  }

  std::unique_ptr<PerftEngine> perft_engine() override { return make_perft_engine(memory_); }
  std::unique_ptr<LabelEngine> label_engine() override { return make_label_engine(); }
  std::unique_ptr<SearchEngine> search_engine() override { return make_search_engine(); }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::size_t memory) {
  return std::make_unique<CpuBackend>(memory);
}

}  // namespace gridmate::cpu
