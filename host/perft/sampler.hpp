#pragma once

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

}  // namespace gridmate::jobs
