#include "host/formats/bytes/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <exception>
#include <new>

#include "core/error.hpp"
#include "host/formats/simd.hpp"

namespace gridmate::formats {
namespace {

constexpr std::string_view kZipMember = "PK\3\4";
constexpr std::string_view kZipEnd = "PK\5\6";
/// These stand before the first member of what `zip -s` writes, also if that is one segment.
constexpr std::string_view kZipSegments = "PK\7\10PK\3\4";
constexpr std::string_view kZipOneSegment = "PK00PK\3\4";
constexpr std::size_t kZipEndSize = 22;
constexpr std::size_t kZipEndCountOffset = 10;
constexpr std::size_t kZipEndDirectoryOffset = 12;  // its size, and then its start
constexpr std::string_view kZip64Locator = "PK\6\7";
constexpr std::size_t kZip64LocatorSize = 20;
constexpr std::size_t kZipTailSize = kZipEndSize + 0xffff;  // the end record and its comment
constexpr std::size_t kTarMagicOffset = 257;

using Handle = std::unique_ptr<archive, decltype(&archive_read_free)>;

Handle make_handle() {
  Handle handle(archive_read_new(), archive_read_free);
  if (!handle) throw std::bad_alloc();
  return handle;
}

struct Header {
  int status = ARCHIVE_OK;
  bool is_file = false;
  std::string name;

  bool exists() const { return status == ARCHIVE_OK || status == ARCHIVE_WARN; }
};

Header read_header(archive* handle) {
  // libarchive gives names in the thread's locale, and none where that cannot spell them.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  archive_entry* entry = nullptr;
  Header header{.status = archive_read_next_header(handle, &entry)};
  const char* name = header.exists() ? archive_entry_pathname(entry) : nullptr;
  uselocale(previous);
  header.is_file = header.exists() && archive_entry_filetype(entry) == AE_IFREG;
  header.name = name != nullptr ? name : "?";
  return header;
}

bool starts_segment(std::string_view bytes) {
  return bytes.starts_with(kZipSegments) || bytes.starts_with(kZipOneSegment);
}

bool starts_zip(std::string_view bytes) {
  return bytes.starts_with(kZipMember) || bytes.starts_with(kZipEnd) || starts_segment(bytes);
}

class Archive {
 public:
  explicit Archive(Reader input)
      : input_(std::move(input)),
        is_zip_(starts_zip(input_.look_ahead(kZipSegments.size()))),
        is_segment_(starts_segment(input_.look_ahead(kZipSegments.size()))) {
    if (is_segment_) input_.skip(kZipMember.size());
    archive_read_support_format_zip_streamable(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_set_format_option(handle_.get(), "tar", "read_concatenated_archives", "1");
    if (archive_read_open(handle_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
  }

  std::optional<ArchiveMember> next() {
    while (true) {
      Header header = read_header(handle_.get());
      if (header.status == ARCHIVE_EOF) break;
      if (!header.exists()) fail();
      ++entry_count_;
      if (header.is_file) {
        return ArchiveMember{std::move(header.name), std::make_unique<MemberStream>(*this)};
      }
    }
    while (!take_input().empty()) {
    }
    if (is_zip_) check_zip_end();
    return std::nullopt;
  }

 private:
  class MemberStream final : public ByteStream {
   public:
    explicit MemberStream(Archive& owner) : owner_(owner) {}

    std::size_t read_some(std::span<char> buffer) override {
      while (block_.empty()) {
        const void* data = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(owner_.handle_.get(), &data, &size, &offset);
        if (status == ARCHIVE_EOF) return 0;
        if (status != ARCHIVE_OK) owner_.fail();
        block_ = {static_cast<const char*>(data), size};
      }
      const std::size_t count = block_.copy(buffer.data(), buffer.size());
      block_.remove_prefix(count);
      return count;
    }

   private:
    Archive& owner_;
    std::string_view block_;
  };

  static la_ssize_t supply(archive* /*handle*/, void* user, const void** data) noexcept {
    auto& self = *static_cast<Archive*>(user);
    try {
      const std::string_view bytes = self.take_input();
      *data = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.input_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::string_view take_input() {
    const std::string_view bytes = input_.peek();
    input_.skip(bytes.size());
    if (tail_.size() > 4 * kZipTailSize) tail_.erase(0, tail_.size() - kZipTailSize);
    tail_ += bytes;
    return bytes;
  }

  /// libarchive passes over a member whose header is damaged, and does not miss a lost end.
  void check_zip_end() const {
    const std::size_t end = tail_.rfind(kZipEnd);
    if (end == std::string::npos || end + kZipEndSize > tail_.size()) {
      throw Error("the zip archive is truncated at byte " + std::to_string(input_.position()) +
                  advice());
    }
    const std::size_t listed = load<std::uint16_t>(&tail_[end + kZipEndCountOffset]);
    // The directory ends where this record starts, unless another archive has come before it.
    const std::uint64_t directory_end =
        std::uint64_t{load<std::uint32_t>(&tail_[end + kZipEndDirectoryOffset])} +
        load<std::uint32_t>(&tail_[end + kZipEndDirectoryOffset + 4]);
    const std::uint64_t start = input_.position() - (tail_.size() - end);
    const bool is_zip64 =
        end >= kZip64LocatorSize &&
        tail_.compare(end - kZip64LocatorSize, kZip64Locator.size(), kZip64Locator) == 0;
    if (!is_segment_ && !is_zip64 && start <= UINT32_MAX && start > directory_end)
      throw Error("several zip archives have been joined into one: give them apart");
    if (listed != 0xffff && listed != entry_count_ % 0x10000) {
      throw Error("the zip archive is corrupt: it lists " + std::to_string(listed) +
                  " members and holds " + std::to_string(entry_count_));
    }
  }

  [[noreturn]] void fail() const {
    if (input_failure_) std::rethrow_exception(input_failure_);
    const char* cause = archive_error_string(handle_.get());
    std::string detail = cause != nullptr ? cause : "truncated";
    if (detail.ends_with('\n')) detail.pop_back();
    // As in "Unsupported ZIP compression method (9: deflation-64-bit)".
    if (detail.starts_with("Unsupported ZIP compression") ||
        detail.find("ncrypt") != std::string::npos ||
        detail.find("assphrase") != std::string::npos) {
      throw Error("this kind of zip archive is unsupported (" + detail + "): unpack it first");
    }
    throw Error(
        std::string("the ") + (is_zip_ ? "zip" : "tar") + " archive cannot be read past byte " +
        std::to_string(archive_filter_bytes(handle_.get(), 0)) + " (" + detail + ")" + advice());
  }

  std::string advice() const {
    return is_segment_ ? "; if it is split into segments, join them with `zip -s 0`" : "";
  }

  Reader input_;
  bool is_zip_;
  bool is_segment_;
  std::exception_ptr input_failure_;
  std::string tail_;
  std::size_t entry_count_ = 0;
  Handle handle_ = make_handle();
};

}  // namespace

bool starts_archive(std::string_view first_bytes) {
  using namespace std::string_view_literals;
  if (starts_zip(first_bytes)) return true;
  if (first_bytes.size() < kTarMagicOffset) return false;
  const std::string_view magic = first_bytes.substr(kTarMagicOffset);
  return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv);
}

NextMember open_archive(Reader input) {
  return std::bind_front(&Archive::next, std::make_shared<Archive>(std::move(input)));
}

std::optional<std::vector<std::string>> list_zip(const std::string& path) {
  const Handle handle = make_handle();
  archive_read_support_format_zip_seekable(handle.get());
  if (archive_read_open_filename(handle.get(), path.c_str(), kZipTailSize) != ARCHIVE_OK) return {};
  std::vector<std::string> names;
  while (true) {
    Header header = read_header(handle.get());
    if (header.status == ARCHIVE_EOF) return names;
    if (!header.exists()) return std::nullopt;
    if (header.is_file) names.push_back(std::move(header.name));
  }
}

}  // namespace gridmate::formats
