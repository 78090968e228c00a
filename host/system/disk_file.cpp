#include "host/system/disk_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <random>
#include <thread>

#include "host/system/checksum.hpp"

namespace gridmate::system {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

/// The ranks of a job that was killed take a moment to go.
constexpr auto kPatienceForALock = 2s;

struct stat status_of(int descriptor, const std::string& path) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_system_error("cannot read " + path);
  return status;
}

/// A `count` of 0 reaches to infinity.
struct flock region(short type, std::uint64_t first, std::uint64_t count) {
  return {.l_type = type,
          .l_whence = SEEK_SET,
          .l_start = static_cast<off_t>(first),
          .l_len = static_cast<off_t>(count)};
}

int set_lock(int descriptor, int command, struct flock lock) {
  return uninterrupted([&] { return fcntl(descriptor, command, &lock); });
}

}  // namespace

DiskFile::DiskFile(std::string path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, kNewFileMode)) {
  if (descriptor_.is_open()) return;
  throw_system_error((flags == O_RDONLY ? "cannot read " : "cannot write ") + path_);
}

DiskFile DiskFile::lasting(const std::string& path) {
  const std::string folder = std::filesystem::path(path).parent_path();
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw Error("cannot make the folder " + folder + ": " + failure.message());
  DiskFile file(path, O_RDWR | O_APPEND | O_CREAT);
  sync_folder(folder);  // a file that is lost only has its work done again
  return file;
}

DiskFile DiskFile::scratch(const std::string& folder) {
  const std::string name = fmt::format("gridmate-{}-{:08x}", getpid(), std::random_device()());
  std::error_code failure;
  const std::filesystem::path home = folder.empty() ? std::filesystem::temp_directory_path(failure)
                                                    : std::filesystem::path(folder);
  if (failure) throw Error("cannot use the temporary folder, TMPDIR: " + failure.message());
  DiskFile file(home / name, O_RDWR | O_CREAT | O_EXCL);
  unlink(file.path_.c_str());
  file.path_ = "a scratch file in " + home.string();
  return file;
}

std::uint64_t DiskFile::size() const { return status_of(descriptor_.get(), path_).st_size; }

std::int64_t DiskFile::modified() const {
  return modification_time(status_of(descriptor_.get(), path_));
}

void DiskFile::for_each_block(const std::function<void(std::string_view)>& take) const {
  std::string block(kBlockBytes, '\0');
  for (off_t offset = 0;;) {
    const ssize_t count =
        uninterrupted([&] { return pread(descriptor_.get(), block.data(), block.size(), offset); });
    if (count < 0) throw_system_error("cannot read " + path_);
    if (count == 0) return;
    take(std::string_view(block).substr(0, count));
    offset += count;
  }
}

std::uint64_t DiskFile::checksum() const {
  std::uint64_t sum = 0;
  for_each_block([&](std::string_view block) { sum = system::checksum(block, sum); });
  return sum;
}

std::string DiskFile::read() const {
  std::string bytes;
  for_each_block([&](std::string_view block) { bytes += block; });
  return bytes;
}

void DiskFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] {
      return pread(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (count <= 0) throw_system_error("cannot read " + path_);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void DiskFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        uninterrupted([&] { return write(descriptor_.get(), bytes.data(), bytes.size()); });
    if (count < 0) throw_system_error("cannot write " + path_);
    bytes.remove_prefix(count);
  }
}

void DiskFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] {
      return pwrite(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (count < 0) throw_system_error("cannot write " + path_);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void DiskFile::truncate(std::uint64_t size) const {
  if (ftruncate(descriptor_.get(), static_cast<off_t>(size)) != 0) {
    throw_system_error("cannot write " + path_);
  }
}

void DiskFile::sync() const {
  if (uninterrupted([&] { return fdatasync(descriptor_.get()); }) != 0) {
    throw_system_error("cannot write " + path_);
  }
}

void DiskFile::lock(std::uint64_t number) const {
  set_lock(descriptor_.get(), F_OFD_SETLKW, region(F_WRLCK, number, 1));
}

void DiskFile::unlock(std::uint64_t number) const {
  set_lock(descriptor_.get(), F_OFD_SETLK, region(F_UNLCK, number, 1));
}

bool DiskFile::has_foreign_lock() const {
  struct flock all = region(F_WRLCK, 0, 0);
  return fcntl(descriptor_.get(), F_OFD_GETLK, &all) == 0 && all.l_type != F_UNLCK;
}

bool DiskFile::try_lock(std::uint64_t first, std::uint64_t count, const JobContext& context) const {
  if (count == 0) return true;
  const auto deadline = std::chrono::steady_clock::now() + kPatienceForALock;
  while (set_lock(descriptor_.get(), F_OFD_SETLK, region(F_WRLCK, first, count)) != 0) {
    if (errno != EAGAIN && errno != EACCES) {
      context.warn(path_ +
                   " cannot be locked on this file system: make sure that no other run uses it");
      break;
    }
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(50ms);
  }
  return true;
}

bool sync_folder(const std::string& folder) {
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  return opened.is_open() && (fsync(opened.get()) == 0 || errno == EINVAL);
}

}  // namespace gridmate::system
