#include "host/jobs/cluster/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <lzma.h>
#include <sys/file.h>

#include <chrono>
#include <filesystem>
#include <thread>

namespace gridmate::jobs {
namespace {

using namespace std::chrono_literals;
using formats::throw_system_error;
using formats::uninterrupted;

/// The ranks of a job that was killed take a moment to go.
constexpr auto kPatienceForTheLock = 2s;

std::string sealed(std::string_view text) {
  return fmt::format("{} {:016x}", text, checksum(text));
}

std::optional<std::string> unsealed(const std::string& line) {
  std::string text = line.substr(0, line.rfind(' '));
  return sealed(text) == line ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

std::uint64_t checksum(std::string_view bytes, std::uint64_t before) {
  return lzma_crc64(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), before);
}

Journal::Journal(std::string path, const MessageSink& warn) : path_(std::move(path)) {
  const std::filesystem::path folder = std::filesystem::path(path_).parent_path();
  std::error_code error;
  create_directories(folder, error);
  if (error) throw Error("cannot make the folder " + folder.string() + ": " + error.message());
  file_ = formats::Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  if (!file_.is_open()) throw_system_error("cannot write " + path_);
  lock(warn);
  // Makes the name last too. Some file systems cannot do that, and need not.
  fsync(formats::Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)).get());
  reader_.open(path_, std::ios::binary);
  if (!reader_) throw_system_error("cannot read " + path_);
}

Journal::~Journal() {
  if (!synced_) fdatasync(file_.get());
}

void Journal::lock(const MessageSink& warn) {
  const auto deadline = std::chrono::steady_clock::now() + kPatienceForTheLock;
  while (uninterrupted([&] { return flock(file_.get(), LOCK_EX | LOCK_NB); }) != 0) {
    if (errno != EWOULDBLOCK) {
      warn(path_ + " cannot be locked on this file system: make sure that no other run uses it");
      return;
    }
    if (std::chrono::steady_clock::now() > deadline)
      throw Error(path_ + " is in use by another run of gridmate");
    std::this_thread::sleep_for(50ms);
  }
}

void Journal::read(const std::function<void(const Entry&)>& visit) {
  std::uint64_t offset = 0;
  std::string line;
  for (; std::getline(reader_, line) && !reader_.eof(); offset += line.size() + 1)
    visit({offset, unsealed(line)});
  if (reader_.bad()) throw_system_error("cannot read " + path_);
  if (!line.empty() && ftruncate(file_.get(), static_cast<off_t>(offset)) != 0)
    throw_system_error("cannot write " + path_);
}

std::optional<std::string> Journal::text_at(std::uint64_t offset) {
  reader_.clear();
  reader_.seekg(static_cast<std::streamoff>(offset));
  std::string line;
  return std::getline(reader_, line) ? unsealed(line) : std::nullopt;
}

void Journal::append(std::string_view text) {
  const std::string line = sealed(text) + '\n';
  synced_ = false;
  for (std::string_view left = line; !left.empty();) {
    const ssize_t written =
        uninterrupted([&] { return write(file_.get(), left.data(), left.size()); });
    if (written < 0) throw_system_error("cannot write " + path_);
    left.remove_prefix(written);
  }
}

void Journal::sync() {
  if (std::exchange(synced_, true)) return;
  if (uninterrupted([&] { return fdatasync(file_.get()); }) != 0)
    throw_system_error("cannot write " + path_);
}

}  // namespace gridmate::jobs
