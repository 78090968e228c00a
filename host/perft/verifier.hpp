#pragma once

#include <memory>
#include <random>
#include "core/engines/backend.hpp"
#include "host/perft/case_reader.hpp"
#include "host/perft/tree_counter.hpp"

namespace gridmate::jobs {

/// Takes a share of some things, evenly spaced. Any share but 0 takes the first.
class Sampler {
 public:
  explicit Sampler(double share) : share_(share), credit_(share > 0 ? 1 : 0) {}

  bool takes_next() {
    const bool taken = credit_ >= 1;
    credit_ += share_ - (taken ? 1 : 0);
    return taken;
  }

 private:
  double share_;
  double credit_;
};

/// How much of a job has been counted again.
struct Verified {
  // On the reference:
  std::uint64_t trees = 0;     ///< whole
  std::uint64_t subtrees = 0;  ///< below trees that were cut, or are too large for that
  Count nodes = 0;

  std::uint64_t mismatches = 0;
  std::uint64_t recounted = 0;  ///< subtrees, on another device or the CPU
  std::uint64_t rechecked = 0;  ///< entries of a checkpoint

  Verified& operator+=(const Verified& more);
};

/// How much of a tree one sum stands for.
struct Extent {
  std::size_t subtrees = 1;
  bool is_slice = false;
};

/// `root` is that of the first subtree.
Diagnostic mismatch_at(const Place& place, const Position& root, int depth, Extent extent,
                       const std::string& difference);

/// Counts a seeded sample of a job's work again on the reference. A mismatch is a failed check.
class PerftVerifier {
 public:
  /// Some subtrees of a tree that was cut.
  struct Group {
    Place place;
    const PerftTree& sum;  ///< with the first subtree's position
    TreePart part;
    double share_of_tree = 0;
    double work_of_a_root = 0;  ///< in estimated nodes, for all its slices
  };

  PerftVerifier(const PerftRequest& request, JobContext context);

  /// `engine` has counted the cases, and counts any sampled subtrees for comparison.
  void verify(std::span<const PerftCase> cases, PerftEngine& engine);
  void verify_group(const Group& group, PerftEngine& engine);

  /// Checks the paths that lead to a cut, unless they are too many.
  void verify_cut(const Place& place, const PerftTree& top);

  const Verified& verified() const { return verified_; }
  Verified take_verified() { return std::exchange(verified_, {}); }

 private:
  struct Sample {
    std::vector<PerftTree> trees;
    std::vector<Place> places;  ///< for each tree
  };

  double sample_subtrees(const Group& group, double nodes, PerftEngine& engine);
  double compare(const Sample& sample, const PerftRequest& request);
  void report_difference(const Place& place, const PerftTree& ours, const PerftTree& theirs,
                         Extent extent);

  const PerftRequest& request_;
  JobContext context_;
  PerftProgress pulse_;
  std::unique_ptr<Backend> reference_;
  std::unique_ptr<PerftEngine> reference_engine_;
  std::mt19937_64 random_;
  Sampler small_trees_{request_.verify};
  double allowance_ = 0;  ///< nodes still to be sampled in groups; a sample may overdraw it
  double deep_credit_;    ///< the nodes of shallow samples, less those of deep ones
  Verified verified_;
};

}  // namespace gridmate::jobs
