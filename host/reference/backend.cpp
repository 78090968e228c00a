#include "host/reference/backend.hpp"

namespace gridmate::reference {
namespace {

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(std::size_t memory) : memory_(memory) {}

  std::string description() const override { return "reference"; }
  std::unique_ptr<PerftEngine> perft_engine() override { return make_perft_engine(memory_); }
  std::unique_ptr<LabelEngine> label_engine() override { return make_label_engine(); }
  std::unique_ptr<SearchEngine> search_engine() override { return make_search_engine(); }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::size_t memory) {
  return std::make_unique<ReferenceBackend>(memory);
}

}  // namespace gridmate::reference
