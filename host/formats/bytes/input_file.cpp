#include "host/formats/bytes/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace gridmate::formats {
namespace {

class FileStream final : public ByteStream {
 public:
  FileStream(std::shared_ptr<InputFile> file, std::uint64_t begin, std::uint64_t end)
      : file_(std::move(file)), offset_(begin), end_(end) {}

  std::size_t read_some(std::span<char> buffer) override {
    if (!file_->size()) return file_->read_some(buffer);
    const std::size_t count = file_->read_at(
        offset_, buffer.first(std::min<std::uint64_t>(buffer.size(), end_ - offset_)));
    offset_ += count;
    return count;
  }

 private:
  std::shared_ptr<InputFile> file_;
  std::uint64_t offset_;
  std::uint64_t end_;
};

}  // namespace

InputFile::InputFile(const std::string& path)
    : descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (!descriptor_.is_open() || fstat(descriptor_.get(), &status) != 0) {
    system::throw_system_error("cannot read " + path);
  }
  // Standard input may be a file whose first lines the shell has taken already.
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor_.get(), 0, SEEK_CUR) == 0) {
    size_ = status.st_size;
    modified_ = system::modification_time(status);
    ends_ = read_ends();
  }
}

std::size_t InputFile::read_at(std::uint64_t offset, std::span<char> buffer) {
  const std::size_t count = read_unchecked(offset, buffer);
  if (count == 0) return 0;
  struct stat status {};
  if (fstat(descriptor_.get(), &status) != 0) system::throw_system_error("cannot read");
  // A file that has only grown at its end still holds what is being read.
  if (system::modification_time(status) != modified_ &&
      (std::cmp_less_equal(status.st_size, size_.value_or(0)) || read_ends() != ends_)) {
    throw Error("the file was rewritten while it was being read");
  }
  position_ = offset + count;
  return count;
}

std::string InputFile::read_ends() const {
  const std::size_t size = std::min<std::uint64_t>(size_.value_or(0), 1024);
  std::string ends(2 * size, '\0');
  read_unchecked(0, {ends.data(), size});
  read_unchecked(size_.value_or(0) - size, {ends.data() + size, size});
  return ends;
}

std::size_t InputFile::read_unchecked(std::uint64_t offset, std::span<char> buffer) const {
  const std::uint64_t size = size_.value_or(0);
  if (offset >= size) return 0;
  const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), size - offset);
  for (std::size_t done = 0; done < wanted;) {
    const ssize_t count = system::uninterrupted([&] {
      return pread(descriptor_.get(), &buffer[done], wanted - done,
                   static_cast<off_t>(offset + done));
    });
    if (count < 0)
      system::throw_system_error("cannot read at byte " + std::to_string(offset + done));
    if (count == 0) throw Error("the file shrank while it was being read");
    done += static_cast<std::size_t>(count);
  }
  return wanted;
}

std::size_t InputFile::read_some(std::span<char> buffer) {
  while (true) {
    const ssize_t count = read(descriptor_.get(), buffer.data(), buffer.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR && errno != EAGAIN) system::throw_system_error("cannot read");
    pollfd readable{.fd = descriptor_.get(), .events = POLLIN};
    poll(&readable, 1, -1);
  }
}

std::unique_ptr<ByteStream> stream_from_file(std::shared_ptr<InputFile> file, std::uint64_t begin,
                                             std::uint64_t end) {
  return std::make_unique<FileStream>(std::move(file), begin, end);
}

}  // namespace gridmate::formats
