#include "host/label/job_size.hpp"

#include <filesystem>

#include "host/formats/input.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::uintmax_t kMiB = std::uintmax_t{1} << 20;

TEST_CASE("the more work a byte takes, the fewer are worth a GPU", "[label]") {
  CHECK_FALSE(worth_a_gpu(255 * kMiB, {}));
  CHECK(worth_a_gpu(256 * kMiB, {}));
  CHECK(worth_a_gpu(64 * kMiB, {.per_ply = true}));
  CHECK(worth_a_gpu(128 * kMiB, {.winnability = WinnabilityMode::kQuick}));
  CHECK_FALSE(worth_a_gpu(kMiB, {.winnability = WinnabilityMode::kFull}));
  CHECK_FALSE(worth_a_gpu(kMiB, {.mate = 2}));
  CHECK(worth_a_gpu(kMiB, {.mate = 3}));
  CHECK_FALSE(worth_a_gpu(100, {.mate = 3}));
  CHECK(worth_a_gpu(100, {.mate = 4}));
}

TEST_CASE("files count together, and for more if they are compressed", "[label]") {
  const test::ScratchFolder folder;
  const auto file_of_100_mib = [&](std::string_view name) {
    std::string path = folder.write(name, "");
    std::filesystem::resize_file(path, 100 * kMiB);
    return path;
  };
  using Paths = std::vector<std::string>;
  const std::string plain = file_of_100_mib("games.pgn");
  CHECK_FALSE(worth_a_gpu(formats::likely_text_bytes(Paths{plain, plain}), {}));
  CHECK(worth_a_gpu(formats::likely_text_bytes(Paths{plain, plain, plain}), {}));
  CHECK(worth_a_gpu(formats::likely_text_bytes(Paths{file_of_100_mib("games.pgn.zst")}), {}));
  CHECK(worth_a_gpu(formats::likely_text_bytes(Paths{folder.path()}), {}));
}

}  // namespace
}  // namespace gridmate::jobs
