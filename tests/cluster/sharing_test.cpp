#include "host/cluster/sharing.hpp"

#include "tests/support/catch.hpp"

namespace gridmate::test {
namespace {

using Places = std::vector<std::size_t>;

TEST_CASE("ranks on a machine share out its GPUs and cores", "[cluster]") {
  const Reach node{"a", {"0", "1", "2", "3"}, {0, 1, 2, 3, 4, 5}};
  const std::vector<Reach> ranks{node, {"b", node.gpus, node.cores}, node};
  CHECK(share_of(ranks, 0).gpus == Places{0, 2});
  CHECK(share_of(ranks, 2).gpus == Places{1, 3});
  CHECK(share_of(ranks, 1).gpus == Places{0, 1, 2, 3});
  CHECK(share_of(ranks, 0).threads == 3);
  CHECK(share_of(ranks, 1).threads == 6);
  CHECK(share_of(ranks, 2).placement.ranks_on_host == 2);
}

TEST_CASE("a rank keeps the GPU and the cores that a scheduler bound it to", "[cluster]") {
  const std::vector<Reach> ranks{{"a", {"x"}, {0, 1}}, {"a", {"y"}, {2, 3}}};
  for (const int rank : {0, 1}) {
    CHECK(share_of(ranks, rank).gpus == Places{0});
    CHECK(share_of(ranks, rank).threads == 2);
    CHECK(share_of(ranks, rank).placement.ranks_on_gpu == 1);
  }
}

TEST_CASE("ranks beyond the number of GPUs join the least crowded", "[cluster]") {
  const std::vector<Reach> ranks(3, {"a", {"0", "1"}, {0}});
  CHECK(share_of(ranks, 2).gpus == Places{0});
  CHECK(share_of(ranks, 2).placement.turn_on_gpu == 1);
  CHECK(share_of(ranks, 0).placement.ranks_on_gpu == 2);
  CHECK(share_of(ranks, 1).placement.ranks_on_gpu == 1);
  CHECK(share_of(ranks, 1).threads == 1);
}

}  // namespace
}  // namespace gridmate::test
