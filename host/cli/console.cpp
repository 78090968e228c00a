#include "host/cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>

#include "host/system/output_file.hpp"
#include "host/system/signals.hpp"
#include "host/system/unicode.hpp"
#include "host/system/wording.hpp"

namespace gridmate::cli {
namespace {

using namespace std::chrono_literals;
using system::abbreviated;
using system::duration_text;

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

void print_line(std::string_view line) {
  const auto no_status_line = system::hide_status_line();
  std::cerr << system::printable(line) + '\n';
}

void print_error(std::string_view message) { print_line("gridmate: " + std::string(message)); }

std::string bar(double share, int width) {
  constexpr std::array<std::string_view, 9> kEighths{" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  const auto eighths = static_cast<int>(std::ceil(std::clamp(share, 0.0, 1.0) * width * 8));
  std::string text;
  for (int cell = 0; cell < width; ++cell) text += kEighths[std::clamp(eighths - 8 * cell, 0, 8)];
  return text;
}

JobContext Console::context(std::stop_token stop) {
  return {.stop = std::move(stop),
          .on_progress = std::bind_front(&Console::update, this),
          .on_diagnostic = std::bind_front(&Console::print, this)};
}

void Console::end_progress() {
  ticker_ = {};
  system::hide_status_line();
}

void Console::summarise(std::string_view line) {
  end_progress();
  if (!quiet_) print_line(line);
}

void Console::print(Severity severity, const Diagnostic& diagnostic) {
  const std::string text = diagnostic.text(Spelling::kFlags);
  if (severity == Severity::kFailedCheck) has_failed_check_ = true;
  if (severity > Severity::kNote)
    return print_error(severity == Severity::kWarning ? "warning: " + text : text);
  if (!quiet_) print_line(text);
}

void Console::update(const Progress& progress) {
  if (quiet_) return;
  const std::scoped_lock lock(mutex_);
  so_far_ = {progress.share, so_far_.amount + progress.amount,
             progress.unit.empty() ? so_far_.unit : progress.unit};
  if (!ticker_.joinable())
    ticker_ = std::jthread([this](const std::stop_token& ended) { show_progress(ended); });
}

void Console::show_progress(const std::stop_token& ended) {
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  for (auto wait = on_terminal ? kBarDelay : kLogInterval; system::pause(wait, ended);) {
    const std::scoped_lock lock(mutex_);
    if (on_terminal) {
      system::show_status_line(fitted_to_terminal(so_far_.share, describe()));
      wait = kBarInterval;
    } else {
      print_error(describe());
    }
  }
}

std::string Console::describe() const {
  const double elapsed = seconds();
  const double share = so_far_.share.value_or(0);
  std::string text = so_far_.share ? fmt::format("{:.0f}%, ", std::floor(100 * share)) : "";
  if (so_far_.amount > 0) {
    text += fmt::format("{} {} at {}/s, ", abbreviated(so_far_.amount), so_far_.unit,
                        abbreviated(so_far_.amount / elapsed));
  }
  return text + (share > 0 && share < 1 ? duration_text(elapsed * (1 - share) / share) + " left"
                                        : duration_text(elapsed) + " so far");
}

}  // namespace gridmate::cli
