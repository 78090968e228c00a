#include "host/formats/bytes/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "core/text/ascii.hpp"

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

namespace fs = std::filesystem;

constexpr auto kOtherExtensions = std::to_array<std::string_view>(
    {".cbv",  ".crc",  ".db",      ".doc",        ".docx", ".exe",  ".gif",
     ".htm",  ".html", ".ini",     ".identifier", ".jpeg", ".jpg",  ".lnk",
     ".log",  ".md",   ".partial", ".pdf",        ".png",  ".py",   ".rtbw",
     ".rtbz", ".sh",   ".svg",     ".torrent",    ".url",  ".yaml", ".yml"});
constexpr auto kOtherStems = std::to_array<std::string_view>(
    {"copying", "licence", "license", "readme", "sha256sums", "dataset_info", "dataset_infos",
     "dataset_dict", "_success", "metadata", "_metadata", "_common_metadata"});

std::string lower_case(std::string text) {
  for (char& c : text) c = to_lower(c);
  return text;
}

bool is_hidden(const fs::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) {
    return (part.native().starts_with('.') && part != "." && part != "..") || part == "__MACOSX";
  });
}

/// Lists the files below a folder, each once however many links lead to it.
class FolderWalk {
 public:
  explicit FolderWalk(std::vector<std::string>& skipped) : skipped_(skipped) {}

  std::vector<std::string> run(const std::string& folder) {
    // Links come last, so that a file goes by its own name where it can.
    for (links_ = {folder}; !links_.empty();) visit(links_.extract(links_.begin()).value());
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void visit(const fs::path& path) {
    const bool is_folder = is_directory(path);
    if (!is_folder && (is_other(path) || !is_wanted(path.filename(), path, skipped_))) return;
    if (!seen_.insert(weakly_canonical(path)).second) return skipped_.push_back(path);
    if (!is_folder) return files_.push_back(path);
    for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {})) {
      if (is_hidden(entry.filename())) continue;
      if (is_symlink(entry)) {
        links_.insert(entry);
      } else {
        visit(entry);
      }
    }
  }

  std::vector<std::string>& skipped_;
  std::vector<std::string> files_;
  std::set<fs::path> links_;
  std::set<fs::path> seen_;
};

std::vector<std::string> files_below(const std::string& folder, std::vector<std::string>& skipped) {
  std::vector<std::string> files;
  try {
    files = FolderWalk(skipped).run(folder);
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot read " + (error.path1().empty() ? folder : error.path1().string()) + ": " +
                error.code().message());
  }
  if (files.empty()) throw Error("the folder " + folder + " holds no files to read");
  return files;
}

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

std::string extension_of(std::string_view path) { return lower_case(fs::path(path).extension()); }

bool is_wanted(const std::string& relative_path, const std::string& shown_as,
               std::vector<std::string>& skipped) {
  std::string with_slashes = relative_path;
  std::ranges::replace(with_slashes, '\\', '/');  // as some Windows programs write zips
  const fs::path path(with_slashes);
  if (is_hidden(path)) return false;
  const bool other = std::ranges::count(kOtherExtensions, extension_of(relative_path)) > 0 ||
                     std::ranges::count(kOtherStems, lower_case(path.stem())) > 0;
  if (other) skipped.push_back(shown_as);
  return !other;
}

std::vector<std::string> list_files(const std::vector<std::string>& arguments,
                                    std::vector<std::string>& skipped) {
  if (std::ranges::count(arguments, "-") > 1) throw Error("standard input can be read only once");
  std::vector<std::string> files;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument != "-" && fs::is_directory(argument, ignored)) {
      const std::vector<std::string> found = files_below(argument, skipped);
      files.insert(files.end(), found.begin(), found.end());
    } else {
      files.push_back(argument);
    }
  }
  for (const std::string& file : files) {
    if (file != "-" && access(file.c_str(), R_OK) != 0)
      system::throw_system_error("cannot read " + file);
  }
  return files;
}

}  // namespace gridmate::formats
