#pragma once

#include <memory>
#include <random>

#include "core/backend.hpp"
#include "host/jobs/perft/case_reader.hpp"

namespace gridmate::jobs {

/// How much of a job has been counted again.
struct Verified {
  // On the reference:
  std::uint64_t trees = 0;     ///< whole
  std::uint64_t subtrees = 0;  ///< below trees that were cut, or are too large for that
  Count nodes = 0;

  std::uint64_t mismatches = 0;
  std::uint64_t recounted = 0;  ///< subtrees, on another device or the CPU

  Verified& operator+=(const Verified& more);
};

/// How a message about a mismatch starts. `root` is the first of `subtrees` that make one sum.
std::string mismatch_at(std::string_view place, const Position& root, int depth,
                        std::size_t subtrees = 1);

/// Counts a seeded sample of a job's work again on the reference.
class PerftVerifier {
 public:
  /// Some subtrees of a tree that was cut.
  struct Part {
    std::string_view place;
    const PerftTree& sum;  ///< with the first subtree's position
    Forest forest;
    double share_of_tree = 0;
  };

  PerftVerifier(const PerftRequest& request, MessageSink report_mismatch);

  /// `engine` has counted the cases, and counts any sampled subtrees for comparison.
  void verify(std::span<const PerftCase> cases, PerftEngine& engine);
  void verify_part(const Part& part, PerftEngine& engine);

  /// Checks the paths that lead to a cut, unless they are too many.
  void verify_cut(const std::string& place, const PerftTree& top);

  /// It is called now and then, and may throw to stop a check.
  void set_pulse(const std::function<void()>& pulse);

  const Verified& verified() const { return verified_; }
  Verified take_verified() { return std::exchange(verified_, {}); }

 private:
  struct Sample {
    std::vector<PerftTree> trees;
    std::vector<std::string> places;  ///< for each tree
  };

  double sample_subtrees(const Part& part, double nodes, PerftEngine& engine);
  double compare(const Sample& sample, const PerftRequest& request);
  void report_difference(std::string_view place, const PerftTree& ours, const PerftTree& theirs,
                         std::size_t subtrees);

  const PerftRequest& request_;
  MessageSink report_mismatch_;
  PerftProgress pulse_ = ignore_progress;
  std::unique_ptr<Backend> reference_;
  std::unique_ptr<PerftEngine> reference_engine_;
  std::mt19937_64 random_;
  double credit_ = 1;     ///< a small tree is taken when this reaches 1, so the first always is
  double allowance_ = 0;  ///< nodes still to be sampled in parts; a sample may overdraw it
  Verified verified_;
};

}  // namespace gridmate::jobs
