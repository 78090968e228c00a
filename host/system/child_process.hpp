#pragma once

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/types.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/text/ascii.hpp"
#include "host/system/descriptor.hpp"

namespace gridmate::system {

using Deadline = std::chrono::steady_clock::time_point;

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t kLongestLine = 4096;
inline constexpr std::size_t kLinesRemembered = 6;
inline constexpr int kPollMilliseconds = 100;

/// A program that is spoken to in lines. It is killed, with all that it has started, when this
/// object goes or a signal ends gridmate.
class ChildProcess {
 public:
  /// No shell is involved. Throws if the program cannot be started.
  explicit ChildProcess(std::vector<std::string> words) {
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    Pipe input;
    Pipe output;
    Pipe errors;
    std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, exit statuses are lost

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input.read_end.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output.write_end.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors.write_end.get(), STDERR_FILENO);
    sigset_t not_ignored;
    sigemptyset(&not_ignored);
    sigaddset(&not_ignored, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &not_ignored);
    // It leads a process group, so that its own children can be killed with it.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(&pid_, argv[0], &files, &attributes, argv.data(), environ);
    if (failure == ENOEXEC) {  // a script without a #! line, which env starts as execvp() does
      std::string env = "/usr/bin/env";
      argv.insert(argv.begin(), env.data());
      failure = posix_spawn(&pid_, argv[0], &files, &attributes, argv.data(), environ);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure != 0) {
      throw Error("cannot start the engine " + words.front() + ": " +
                  std::generic_category().message(failure));
    }

    // When one end of a pipe closes, Linux signals the owner of the other. So the group dies
    // however gridmate ends, even by a signal that no handler could catch.
    for (const int end : {lifeline_.read_end.get(), lifeline_.write_end.get()}) {
      fcntl(end, F_SETOWN, -pid_);
      fcntl(end, F_SETSIG, SIGKILL);
      fcntl(end, F_SETFL, O_ASYNC);
    }
    input_ = std::move(input.write_end);
    output_.pipe = std::move(output.read_end);
    errors_.pipe = std::move(errors.read_end);
    fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  }

  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  ~ChildProcess() {
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);  // in case it has left its group
    uninterrupted([this] { return waitpid(pid_, nullptr, 0); });
  }

  /// Never blocks or fails: a program that does not read will be found not to answer.
  void send(std::string_view text) {
    if (write(input_.get(), text.data(), text.size()) < 0) close_input();
  }

  void close_input() { input_ = {}; }

  /// The next line of its standard output; nothing if that has ended or the deadline has passed.
  std::optional<std::string> read_line(Deadline deadline) {
    while (Clock::now() < deadline) {
      if (std::optional<std::string> line = take_line(output_)) return line;
      while (take_line(errors_)) {
      }
      if (output_ended()) break;
      receive(deadline);
    }
    return std::nullopt;
  }

  bool output_ended() const { return !output_.pipe.is_open(); }

  /// How it ended, as in "exited with status 3"; empty for status 0; nothing if it still runs.
  std::optional<std::string> ending(Deadline deadline) const {
    while (true) {
      // It is not reaped yet, so that no other process can take its number before the kill.
      siginfo_t info{};
      waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT);
      if (info.si_pid != 0) {
        const std::string number = std::to_string(info.si_status);
        if (info.si_code == CLD_EXITED)
          return info.si_status == 0 ? "" : "exited with status " + number;
        return "was killed by signal " + number + " (" + strsignal(info.si_status) + ")";
      }
      if (Clock::now() >= deadline) return std::nullopt;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  /// Its last few lines, those on standard error among them.
  std::vector<std::string> last_output() const {
    std::vector<std::string> lines(last_lines_.begin(), last_lines_.end());
    for (const Channel* channel : {&output_, &errors_}) {
      const std::string_view rest = trim(channel->unread);
      if (!rest.empty()) lines.emplace_back(rest.substr(rest.rfind('\n') + 1));
    }
    return lines;
  }

  void forget_output() { last_lines_.clear(); }

 private:
  struct Pipe {
    Pipe() {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("cannot start the engine");
      read_end = Descriptor(ends[0]);
      write_end = Descriptor(ends[1]);
    }

    Descriptor read_end;
    Descriptor write_end;
  };

  struct Channel {
    Descriptor pipe;
    std::string unread;
  };

  std::optional<std::string> take_line(Channel& channel) {
    const std::size_t end =
        std::min({channel.unread.find('\n'), channel.unread.size(), kLongestLine});
    const bool may_grow = end == channel.unread.size() && channel.pipe.is_open();
    if (channel.unread.empty() || may_grow) return std::nullopt;
    std::string line(trim(std::string_view(channel.unread).substr(0, end)));
    channel.unread.erase(0, end + (channel.unread[end] == '\n' ? 1 : 0));
    if (!line.empty()) last_lines_.push_back(line);
    if (last_lines_.size() > kLinesRemembered) last_lines_.pop_front();
    return line;
  }

  void receive(Deadline deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    const int wait = static_cast<int>(std::clamp<std::int64_t>(left, 0, kPollMilliseconds));
    std::array<pollfd, 2> ready{{{output_.pipe.get(), POLLIN}, {errors_.pipe.get(), POLLIN}}};
    if (poll(ready.data(), ready.size(), wait) == 0 && ending(Clock::now())) {
      kill(-pid_, SIGKILL);  // what it has left behind holds the pipes open
    }
    for (Channel* channel : {&output_, &errors_}) {
      if (ready[channel == &errors_ ? 1 : 0].revents == 0) continue;
      std::array<char, kLongestLine> bytes;
      const ssize_t count = read(channel->pipe.get(), bytes.data(), bytes.size());
      if (count > 0) {
        channel->unread.append(bytes.data(), static_cast<std::size_t>(count));
      } else {
        channel->pipe = {};
      }
    }
  }

  pid_t pid_ = 0;
  Pipe lifeline_;  ///< carries nothing; its closing kills the child's group
  Descriptor input_;
  Channel output_;
  Channel errors_;
  std::deque<std::string> last_lines_;
};

}  // namespace gridmate::system
