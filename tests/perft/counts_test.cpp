#include <thread>

#include "core/perft/shared_count.hpp"
#include "host/perft/tree_counter.hpp"
#include "host/perft/verifier.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/context.hpp"

namespace gridmate::test {
namespace {

constexpr Count kTwoTo64 = Count{1} << 64;

TEST_CASE("counts stick at overflow", "[perft]") {
  CHECK((saturating_add(kOverflow - 2, 1) == kOverflow - 1));
  CHECK((saturating_add(kOverflow - 2, 5) == kOverflow));
  CHECK((saturating_multiply(kTwoTo64 + 3, 7) == 7 * kTwoTo64 + 21));
  CHECK((saturating_multiply(Count{1} << 127, 2) == kOverflow));
  CHECK((saturating_multiply(kOverflow / 3 + 1, 3) == kOverflow));
  CHECK((saturating_multiply(kOverflow, 0) == 0));
}

TEST_CASE("a shared count carries between its halves under contention", "[perft]") {
  constexpr int kAdditions = 20'000;
  constexpr Count kAddend = 2 * kTwoTo64 - 3;
  SharedCount sum(0);
  const auto add = [&] {
    for (int i = 0; i < kAdditions; ++i) sum.add(kAddend);
  };
  std::thread other(add);
  add();
  other.join();
  CHECK((sum.value() == kAddend * 2 * kAdditions));
  sum.add(Count{1} << 127);
  sum.add(Count{1} << 127);
  sum.add(kAddend);
  CHECK((sum.value() == kOverflow));
}

/// Counts one node too many in every tree.
class WrongEngine : public PerftEngine {
 public:
  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    std::vector<Count> counts = right_->count(roots, options);
    for (Count& nodes : counts) ++nodes;
    return counts;
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return right_->statistics(roots, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    return right_->count_unique(root, options);
  }

 private:
  std::unique_ptr<Backend> backend_ = open_backend({BackendKind::kCpu});
  std::unique_ptr<PerftEngine> right_ = backend_->perft_engine();
};

TEST_CASE("verification catches a wrong engine, in whole trees and in samples", "[perft]") {
  const int depth = GENERATE(3, 5);
  const jobs::PerftRequest request{.verify = 0.01};
  jobs::PerftTree tree{kStartPosition, depth};
  WrongEngine engine;
  jobs::count_trees(engine, request, std::array{&tree});

  Listener listener;
  const std::vector<std::string>& messages = listener.failures;
  jobs::PerftVerifier verifier(request, listener.context());
  const jobs::PerftVerifier::Group whole{{"suite.epd", 4}, tree, {{{&tree.root.board, 1}, {}}}};
  verifier.verify({&whole, 1}, engine);
  const jobs::Verified verified = verifier.take_verified();
  REQUIRE(!messages.empty());
  CHECK(messages.size() == (depth == 3 ? verified.trees : verified.subtrees));
  CHECK_THAT(messages[0], has_text("suite.epd:4: verify: at depth 3 from "));
  if (depth == 3) CHECK_THAT(messages[0], has_text("nodes is 8903, and 8902 on the reference"));
}

}  // namespace
}  // namespace gridmate::test
