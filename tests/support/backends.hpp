#pragma once

#include "host/cluster/devices.hpp"
#include "tests/support/catch.hpp"

namespace gridmate::test {

/// Whether a test tagged [gpu] can run. If it cannot, it is reported as skipped, or as failed when
/// GRIDMATE_REQUIRE_GPU=1. Begin such a test with `if (!gpu_available()) return;`.
bool gpu_available();

}  // namespace gridmate::test

/// Declares two test cases with one body: one for the CPU, and one tagged [gpu] for CUDA. The body
/// sees `options`, which selects the backend:
///
///   BACKEND_TEST_CASE("an empty batch has no counts", "[perft]") {
///     CHECK(open_backend(options)->perft_engine()->count({}, {}).empty());
///   }
#define BACKEND_TEST_CASE(name, tags) GM_BACKEND_TEST_AT(name, tags, __COUNTER__)
#define GM_BACKEND_TEST_AT(name, tags, number) GM_BACKEND_TEST_BODY(name, tags, number)
#define GM_BACKEND_TEST_BODY(name, tags, number)                                            \
  static void backend_test_##number(gridmate::BackendOptions);                              \
  TEST_CASE(name " on cpu", tags) { backend_test_##number({gridmate::BackendKind::kCpu}); } \
  TEST_CASE(name " on cuda", tags "[gpu]") {                                                \
    if (!gridmate::test::gpu_available()) return;                                           \
    backend_test_##number({gridmate::BackendKind::kCuda});                                  \
  }                                                                                         \
  static void backend_test_##number(gridmate::BackendOptions options) /* NOLINT */
