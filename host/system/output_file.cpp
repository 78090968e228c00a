#include "host/system/output_file.hpp"
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <filesystem>
#include <iostream>
#include "host/system/unicode.hpp"

namespace gridmate::system {
namespace {

namespace fs = std::filesystem;

std::mutex terminal_mutex;
std::size_t shown_width = 0;

void draw(std::string_view text) {
  const std::size_t width = display_width(text);
  if (width == 0 && shown_width == 0) return;
  const std::string blanks(shown_width > width ? shown_width - width : 0, ' ');
  std::cerr << "\r" + std::string(text) + blanks + (width == 0 ? "\r" : "");
  shown_width = width;
}

/// A device, a pipe, or another name for a descriptor: renaming a file over it would destroy it.
bool is_special(const std::string& path) {
  struct stat status {};
  return (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) || path == "/dev/stderr" ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

/// The file that a chain of links ends at, which need not exist yet.
fs::path behind_links(fs::path path) {
  std::error_code error;
  while (fs::is_symlink(path, error)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

void show_status_line(std::string_view text) {
  const std::lock_guard lock(terminal_mutex);
  draw(text);
}

std::unique_lock<std::mutex> hide_status_line() {
  std::unique_lock lock(terminal_mutex);
  draw("");
  return lock;
}

OutputFile::OutputFile(const std::string& path, bool syncs) : name_(path), syncs_(syncs) {
  if (is_standard_output(path)) {
    name_ = "standard output";
    descriptor_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  } else if (is_special(path)) {
    descriptor_ = Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    open_partial(path);
  }
  if (!descriptor_.is_open()) fail();
  is_terminal_ = isatty(descriptor_.get()) != 0;
}

void OutputFile::open_partial(const std::string& path) {
  struct stat old {};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (replaces ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) fail();

  final_path_ = behind_links(path);
  name_ = final_path_ + ".partial";
  descriptor_ =
      Descriptor(open(name_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, kNewFileMode));
  if (!descriptor_.is_open()) fail();
  if (flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("cannot write " + name_ + ": another run is writing it");
  }
  if (ftruncate(descriptor_.get(), 0) != 0) fail();
  if (replaces) fchmod(descriptor_.get(), old.st_mode & ACCESSPERMS);  // not every disk has modes
}

void OutputFile::write(std::string_view bytes) {
  const auto no_status_line = is_terminal_ ? hide_status_line() : std::unique_lock<std::mutex>();
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EPIPE) {
      throw OutputClosed();
    } else if (errno == EAGAIN || errno == EINTR) {
      pollfd writable{.fd = descriptor_.get(), .events = POLLOUT};
      poll(&writable, 1, -1);
    } else {
      fail();
    }
  }
}

void OutputFile::finish() {
  // A network disk may report that it is full only on close. Closing a copy keeps the lock.
  if (close(dup(descriptor_.get())) != 0) fail();
  if (final_path_.empty()) return;
  // Or a crash could leave an empty file under the name of a finished one.
  if (syncs_ && uninterrupted([&] { return fdatasync(descriptor_.get()); }) != 0 && errno != EINVAL)
    fail();
  if (rename(name_.c_str(), final_path_.c_str()) != 0) {
    throw_system_error("cannot rename " + name_ + " to " + final_path_);
  }
}

void OutputFile::fail() const { throw_system_error("cannot write " + name_); }

}  // namespace gridmate::system
