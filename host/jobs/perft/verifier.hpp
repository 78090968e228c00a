#pragma once

#include <memory>
#include <random>

#include "core/backend.hpp"
#include "host/jobs/perft/case_reader.hpp"

namespace gridmate::jobs {

/// How much of a job the reference has counted again.
struct Verified {
  std::uint64_t trees = 0;     ///< whole
  std::uint64_t subtrees = 0;  ///< sampled below trees that are too large for that
  Count nodes = 0;
  std::uint64_t mismatches = 0;
};

/// Counts a seeded sample of a job's work again on the reference.
class PerftVerifier {
 public:
  PerftVerifier(const PerftRequest& request, MessageSink report_mismatch);

  /// `engine` has counted the cases, and counts any sampled subtrees for comparison.
  void verify(std::span<const PerftCase> cases, PerftEngine& engine);

  const Verified& verified() const { return verified_; }

 private:
  struct Sample {
    std::vector<PerftTree> trees;
    std::vector<const PerftCase*> cases;  ///< for each tree
  };

  void sample_subtrees(const PerftTree& tree, const PerftCase& item, double nodes,
                       PerftEngine& engine);
  void compare(const Sample& sample, const PerftRequest& request);

  const PerftRequest& request_;
  MessageSink report_mismatch_;
  std::unique_ptr<Backend> reference_;
  std::unique_ptr<PerftEngine> reference_engine_;
  std::mt19937_64 random_;
  double credit_ = 1;  ///< a small tree is taken when this reaches 1, so the first always is
  Verified verified_;
};

}  // namespace gridmate::jobs
