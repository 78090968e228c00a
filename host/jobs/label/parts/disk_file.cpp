#include "host/jobs/label/parts/disk_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "host/jobs/label/parts/receipt.hpp"

namespace gridmate::jobs {
namespace {

using formats::throw_system_error;
using formats::uninterrupted;

constexpr mode_t kNewFileMode = 0666;
constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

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
  if (!descriptor_.is_open()) throw_system_error("cannot open " + path_);
}

std::uint64_t DiskFile::size() const { return status_of(descriptor_.get(), path_).st_size; }

std::int64_t DiskFile::modified() const {
  const timespec time = status_of(descriptor_.get(), path_).st_mtim;
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

template <class Take>
void DiskFile::for_each_block(Take take) const {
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

std::uint32_t DiskFile::checksum() const {
  std::uint32_t sum = 0;
  for_each_block([&](std::string_view block) { sum = checksum_of(block, sum); });
  return sum;
}

std::string DiskFile::read() const {
  std::string bytes;
  for_each_block([&](std::string_view block) { bytes += block; });
  return bytes;
}

void DiskFile::write(std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = uninterrupted([&] {
      return pwrite(descriptor_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    });
    if (count < 0) throw_system_error("cannot write " + path_);
    done += count;
  }
  if (ftruncate(descriptor_.get(), static_cast<off_t>(bytes.size())) != 0) {
    throw_system_error("cannot write " + path_);
  }
}

void DiskFile::sync() const {
  // Some disks have no way to sync a folder.
  if (fsync(descriptor_.get()) != 0 && errno != EINVAL) throw_system_error("cannot write " + path_);
}

void DiskFile::lock(std::uint64_t number) const {
  set_lock(descriptor_.get(), F_OFD_SETLKW, region(F_WRLCK, number, 1));
}

void DiskFile::unlock(std::uint64_t number) const {
  set_lock(descriptor_.get(), F_OFD_SETLK, region(F_UNLCK, number, 1));
}

bool DiskFile::try_lock(std::uint64_t first, std::uint64_t count) const {
  return count == 0 ||
         set_lock(descriptor_.get(), F_OFD_SETLK, region(F_WRLCK, first, count)) == 0 ||
         (errno != EAGAIN && errno != EACCES);
}

bool DiskFile::has_foreign_lock() const {
  struct flock all = region(F_WRLCK, 0, 0);
  return fcntl(descriptor_.get(), F_OFD_GETLK, &all) == 0 && all.l_type != F_UNLCK;
}

}  // namespace gridmate::jobs
