#include "host/store/part_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cereal/archives/portable_binary.hpp>
#include <charconv>
#include <filesystem>
#include <random>
#include <sstream>
#include <vector>

#include "core/text/ascii.hpp"
#include "host/system/checksum.hpp"

namespace gridmate::store {
namespace {

namespace fs = std::filesystem;
using system::DiskFile;

constexpr std::string_view kPrefix = "part-";
constexpr std::string_view kDraft = ".draft";
constexpr std::size_t kFewestDigits = 5;

/// It is stored as this heading, the version and a line end, three numbers, and the findings.
struct Receipt {
  static constexpr std::string_view kHeading = "gridmate part ";

  std::uint64_t size = 0;
  std::int64_t modified = 0;  ///< in nanoseconds
  std::uint64_t checksum = 0;
  Findings findings;
};

std::string encode(const Receipt& receipt) {
  std::ostringstream bytes;
  bytes << Receipt::kHeading << receipt.findings.version << '\n';
  cereal::PortableBinaryOutputArchive{bytes}(receipt.size, receipt.modified, receipt.checksum);
  return system::sealed(bytes.str() + receipt.findings.bytes);
}

/// Nothing if the bytes are torn or damaged.
std::optional<Receipt> decode(std::string_view stored) {
  const std::optional<std::string> text = system::unsealed(stored);
  if (!text || !text->starts_with(Receipt::kHeading)) return std::nullopt;
  std::istringstream bytes(text->substr(Receipt::kHeading.size()));
  Receipt receipt;
  (bytes >> receipt.findings.version).ignore();
  try {
    cereal::PortableBinaryInputArchive{bytes}(receipt.size, receipt.modified, receipt.checksum);
  } catch (const cereal::Exception&) {
    return std::nullopt;
  }
  receipt.findings.written = receipt.modified;
  receipt.findings.bytes.assign(std::istreambuf_iterator(bytes), {});
  return receipt;
}

constexpr Layout kManifest{'\t', '\n'};

// The locks on the manifest: one while a run looks into the folder, then one for each part.
constexpr std::uint64_t kDoor = 0;
constexpr std::uint64_t kFirstPart = 1;

Phrase describe_change(const Identity& stored, const Identity& wanted) {
  const bool is_torn = value_of(stored, wanted.back().name).empty();
  const std::optional<Change> change = is_torn ? std::nullopt : first_change(stored, wanted);
  if (!change) return "its manifest is missing or damaged";
  return change->name + " has changed from " + change->stored + " to " + change->wanted;
}

/// The one that is there, whichever job has left it.
std::string manifest_path(const PartFiles& files) {
  const std::string bare = files.folder() + ".gridmate-manifest";
  const std::string wrapped = bare + std::string(ParquetWrapper::kExtension);
  std::error_code reported_later;
  const bool is_bare = fs::exists(bare, reported_later) ||
                       (files.wrapper().is_bare() && !fs::exists(wrapped, reported_later));
  return is_bare ? bare : wrapped;
}

}  // namespace

PartFiles::Draft::~Draft() {
  if (path_.empty()) return;
  unlink(path_.c_str());
  unlink((path_ + ".partial").c_str());
}

PartFiles::PartFiles(const std::string& folder, std::string extension, std::size_t part_count,
                     ParquetWrapper wrapper)
    : folder_(folder.substr(0, folder.find_last_not_of('/') + 1) + '/'),
      extension_(std::move(extension)),
      digits_(std::max(kFewestDigits, std::to_string(part_count).size())),
      wrapper_(std::move(wrapper)) {}

std::optional<Findings> PartFiles::find(std::size_t part) const {
  std::string path = receipt_path(part, wrapper_.is_bare());
  if (!fs::exists(path)) path = receipt_path(part, true);  // that of an earlier release
  if (!fs::exists(part_path(part)) || !fs::exists(path)) return std::nullopt;
  std::optional<Receipt> receipt =
      decode(ParquetWrapper::unwrapped(DiskFile(path, O_RDONLY).read()));
  const DiskFile file(part_path(part), O_RDONLY);
  if (!receipt || file.size() != receipt->size) return std::nullopt;
  // Reading every part again could take as long as the job. A copy has a new time, and is read.
  const bool same = file.modified() == receipt->modified || file.checksum() == receipt->checksum;
  return same ? std::optional(std::move(receipt->findings)) : std::nullopt;
}

PartFiles::Draft PartFiles::draft(std::size_t part) const {
  // A rank of a killed run may still be at work on the same part.
  return {part, fmt::format("{}.{}.{:08x}{}{}", folder_, stem(part), std::random_device()(), kDraft,
                            extension_)};
}

void PartFiles::save(Draft draft, const Findings& findings) const {
  const DiskFile file(draft.path_, O_RDONLY);
  file.sync();
  // Not synced: a receipt that is lost or torn only has its part done again.
  DiskFile(receipt_path(draft.part_, wrapper_.is_bare()), O_WRONLY | O_CREAT | O_TRUNC)
      .append(wrapper_.wrapped(encode({file.size(), file.modified(), file.checksum(), findings})));
  if (rename(draft.path_.c_str(), part_path(draft.part_).c_str()) != 0) {
    system::throw_system_error("cannot write " + part_path(draft.part_));
  }
  draft.path_.clear();
}

bool PartFiles::owns(std::string_view name) {
  return is_part(name) || is_draft_or_receipt(name) || name.starts_with(".gridmate-");
}

bool PartFiles::is_part(std::string_view name) {
  return name.starts_with(kPrefix) && name.size() > kPrefix.size() &&
         is_digit(name[kPrefix.size()]);
}

bool PartFiles::is_draft_or_receipt(std::string_view name) {
  return name.starts_with('.') && is_part(name.substr(1));
}

void PartFiles::remove_drafts(PartRange range) const {
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (!is_draft_or_receipt(name) || name.find(kDraft) == std::string::npos) continue;
    std::size_t number = 0;
    std::from_chars(name.data() + 1 + kPrefix.size(), name.data() + name.size(), number);
    if (number > range.begin && number <= range.end) unlink(entry.path().c_str());
  }
}

std::string PartFiles::stem(std::size_t part) const {
  return fmt::format("{}{:0{}}", kPrefix, part + 1, digits_);
}

std::string PartFiles::part_path(std::size_t part) const {
  return folder_ + stem(part) + extension_;
}

std::string PartFiles::receipt_path(std::size_t part, bool bare) const {
  return (folder_ + '.' + stem(part) + ".done").append(bare ? "" : ParquetWrapper::kExtension);
}

FolderLock::FolderLock(const PartFiles& files, const Identity& identity, PartRange range,
                       const JobContext& context)
    : manifest_file_(system::DiskFile::lasting(manifest_path(files))) {
  const std::string& folder = files.folder();
  manifest_file_.lock(kDoor);
  const std::string stored = ParquetWrapper::unwrapped(manifest_file_.read());
  const std::string manifest = encode(identity, kManifest);
  continues_ = stored == manifest;
  const Phrase change = describe_change(store::decode(stored, kManifest), identity);
  if (!continues_ && manifest_file_.has_foreign_lock()) {
    throw Failure(folder + " is in use by another job: " + change);
  }
  if (!manifest_file_.try_lock(kFirstPart + range.begin, range.size(), context)) {
    throw Error(folder + " is in use: another run is writing the same parts");
  }

  if (continues_) {
    files.remove_drafts(range);
  } else {
    const std::vector<fs::path> paths(fs::directory_iterator(folder), {});
    const auto name_of = [](const fs::path& path) { return path.filename().string(); };
    if (std::ranges::any_of(paths, PartFiles::is_part, name_of)) {
      throw Failure(folder + " holds the parts of another job: " + change +
                    "; empty it, or name another folder");
    }
    for (const fs::path& path : paths) {
      if (PartFiles::is_draft_or_receipt(name_of(path))) unlink(path.c_str());
    }
    // A kill can tear the manifest, but only while there are no parts, and then it is written anew.
    manifest_file_.truncate(0);
    const bool is_wrapped = manifest_file_.path().ends_with(ParquetWrapper::kExtension);
    manifest_file_.append(is_wrapped ? files.wrapper().wrapped(manifest) : manifest);
  }
  manifest_file_.sync();
  manifest_file_.unlock(kDoor);
}

}  // namespace gridmate::store
