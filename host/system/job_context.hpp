#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>

#include "core/diagnostic.hpp"

namespace gridmate {

/// The job was asked to stop. What it has saved until then is whole.
class Stopped : public Error {
 public:
  Stopped() : Error("the job was stopped") {}
};

enum class Severity : std::uint8_t {
  kStatus,  ///< how the job goes, as in "resumed 3 of 8 parts"
  kNote,    ///< how the input was read
  kWarning,
  kError,        ///< something could not be done, and the job goes on
  kFailedCheck,  ///< the job goes on, and has not passed
};

struct Progress {
  std::optional<double> share;  ///< from 0 to 1, if it is known
  double amount = 0;            ///< of `unit`, since the last report
  std::string_view unit{};      ///< a literal, as in "games"
};

/// All that passes between a job and its caller while it runs. A job prints nothing itself.
/// Several threads may call the functions at once, and these may throw to end the job.
struct JobContext {
  std::stop_token stop{};
  std::size_t memory = std::size_t{1} << 30;  ///< the bytes that the whole job may hold on the host
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
  std::function<void(Severity, const Diagnostic&)> on_diagnostic = [](Severity, const Diagnostic&) {
  };

  void throw_if_stopped() const {
    if (stop.stop_requested()) throw Stopped();
  }

  /// Call it many times a second, since this is where a job stops.
  void advance(const Progress& progress) const {
    throw_if_stopped();
    on_progress(progress);
  }

  void tell(Severity severity, Phrase words) const {
    on_diagnostic(severity, {.cause = std::move(words)});
  }
  void warn(Phrase words) const { tell(Severity::kWarning, std::move(words)); }
  void warn(const Diagnostic& diagnostic) const { on_diagnostic(Severity::kWarning, diagnostic); }
  void fail_check(const Diagnostic& diagnostic) const {
    on_diagnostic(Severity::kFailedCheck, diagnostic);
  }
  void fail_check(Place place, Phrase cause) const {
    fail_check({.cause = std::move(cause), .place = std::move(place)});
  }
};

}  // namespace gridmate
