#include "host/cli/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "host/cli/messages.hpp"
#include "host/formats/status_line.hpp"

namespace gridmate::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kBarDelay = 500ms;
constexpr std::chrono::milliseconds kBarInterval = 200ms;
constexpr std::chrono::milliseconds kLogInterval = 1min;
constexpr int kWidestBar = 24;

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// A line that wrapped could not be drawn over.
std::string fitted_to_terminal(std::optional<double> share, const std::string& text) {
  const int width = terminal_width() - 1;
  const int room = std::min(kWidestBar, width - static_cast<int>(text.size()) - 3);
  if (!share || room < 4) return text.substr(0, width);
  return fmt::format("[{}] {}", bar(*share, room), text);
}

}  // namespace

Progress::Progress(bool quiet) {
  if (!quiet) ticker_ = std::thread(&Progress::show_until_stopped, this);
}

Progress::~Progress() {
  if (!ticker_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  wake_.notify_one();
  ticker_.join();
  formats::hide_status_line();
}

void Progress::update(std::optional<double> share, double count, std::string_view unit) {
  const std::lock_guard lock(mutex_);
  share_ = share;
  count_ = count;
  unit_ = unit;
}

double Progress::elapsed_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::show_until_stopped() {
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  auto pause = on_terminal ? kBarDelay : kLogInterval;
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, pause, [this] { return stopped_; })) {
    if (on_terminal) {
      formats::show_status_line(fitted_to_terminal(share_, describe()));
      pause = kBarInterval;
    } else {
      print_line("gridmate: " + describe());
    }
  }
}

std::string Progress::describe() const {
  const double seconds = elapsed_seconds();
  const double share = share_.value_or(0);
  std::string text = share_ ? fmt::format("{:.0f}%, ", std::floor(100 * share)) : "";
  if (count_ > 0) {
    text +=
        fmt::format("{} {} at {}/s, ", abbreviated(count_), unit_, abbreviated(count_ / seconds));
  }
  return text + (share > 0 && share < 1 ? duration_text(seconds * (1 - share) / share) + " left"
                                        : duration_text(seconds) + " so far");
}

}  // namespace gridmate::cli
