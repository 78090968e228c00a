#pragma once

// The last line of the terminal, which a progress bar shares with rows and messages.

#include <mutex>
#include <string_view>

namespace gridmate::system {

/// Replaces the status line. Standard error must be a terminal.
void show_status_line(std::string_view text);

/// Wipes the status line, and keeps it away for as long as the lock is held.
std::unique_lock<std::mutex> hide_status_line();

}  // namespace gridmate::system
