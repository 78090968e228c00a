#pragma once

#include <functional>

namespace gridmate::jobs::bench {

/// Says that work is getting on. It throws, to end the work, once nobody is waiting for it.
using Heartbeat = std::function<void()>;

/// Runs `work` on a thread of its own, and calls `while_waiting` a few times a second. Returns
/// false if `patience` seconds pass without a heartbeat; passes on what either function throws.
///
/// A thread that hangs in a driver cannot be stopped, so it is left behind: `work` must own all
/// that it uses. If it is still there when the process exits, the exit skips the libraries'
/// clean-up, which would wait for it.
bool run_watched(
    std::function<void(const Heartbeat&)> work, double patience,
    const std::function<void()>& while_waiting = [] {});

}  // namespace gridmate::jobs::bench
