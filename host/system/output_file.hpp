#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include "host/system/descriptor.hpp"

namespace gridmate::system {

/// The reader of the output has gone, as `head` does. The job should end without a message.
class OutputClosed : public Error {
 public:
  OutputClosed() : Error("the output was closed") {}
};

inline bool is_standard_output(std::string_view path) {
  return path.empty() || path == "-" || path == "/dev/stdout";
}

/// Where output goes. A regular file is written as FILE.partial and takes its name in finish();
/// devices, pipes and standard output are written directly.
class OutputFile {
 public:
  /// Unless it `syncs`, finish() does not wait for the disk.
  explicit OutputFile(const std::string& path, bool syncs = true);

  bool is_terminal() const { return is_terminal_; }

  /// Throws OutputClosed if the reader of a pipe has gone.
  void write(std::string_view bytes);

  void finish();

 private:
  void open_partial(const std::string& path);
  [[noreturn]] void fail() const;

  std::string name_;  ///< of what is being written
  bool syncs_;
  std::string final_path_;  ///< empty if that is not a partial file
  Descriptor descriptor_;
  bool is_terminal_ = false;
};

// The last line of the terminal, which a progress bar shares with rows and messages.

/// Replaces the status line. Standard error must be a terminal.
void show_status_line(std::string_view text);

/// Wipes the status line, and keeps it away for as long as the lock is held.
std::unique_lock<std::mutex> hide_status_line();

}  // namespace gridmate::system
