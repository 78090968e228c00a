#pragma once

#include <sys/types.h>

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/system/descriptor.hpp"

namespace gridmate::system {

using Deadline = std::chrono::steady_clock::time_point;

/// A program that is spoken to in lines. It is killed, with all that it has started, when this
/// object goes or a signal ends gridmate.
class ChildProcess {
 public:
  /// No shell is involved. Throws if the program cannot be started.
  explicit ChildProcess(std::vector<std::string> words);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Never blocks or fails: a program that does not read will be found not to answer.
  void send(std::string_view text);
  void close_input() { input_ = {}; }

  /// The next line of its standard output; nothing if that has ended or the deadline has passed.
  std::optional<std::string> read_line(Deadline deadline);

  bool output_ended() const { return !output_.pipe.is_open(); }

  /// How it ended, as in "exited with status 3"; empty for status 0; nothing if it still runs.
  std::optional<std::string> ending(Deadline deadline) const;

  /// Its last few lines, those on standard error among them.
  std::vector<std::string> last_output() const;
  void forget_output() { last_lines_.clear(); }

 private:
  struct Pipe {
    Pipe();

    Descriptor read_end;
    Descriptor write_end;
  };

  struct Channel {
    Descriptor pipe;
    std::string unread;
  };

  std::optional<std::string> take_line(Channel& channel);
  void receive(Deadline deadline);

  pid_t pid_ = 0;
  Pipe lifeline_;  ///< carries nothing; its closing kills the child's group
  Descriptor input_;
  Channel output_;
  Channel errors_;
  std::deque<std::string> last_lines_;
};

}  // namespace gridmate::system
