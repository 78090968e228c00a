#include "host/jobs/label/parts/part_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <random>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/file_list.hpp"
#include "host/formats/text.hpp"
#include "host/jobs/cluster/disk_file.hpp"

namespace gridmate::jobs {
namespace {

using formats::Format;

constexpr std::string_view kPrefix = "part-";
constexpr std::string_view kDraft = ".draft";
constexpr std::size_t kFewestDigits = 5;

}  // namespace

PartFiles::Draft::~Draft() {
  if (path_.empty()) return;
  unlink(path_.c_str());
  unlink((path_ + ".partial").c_str());
}

PartFiles::PartFiles(const formats::OutputOptions& output, std::size_t part_count)
    : digits_(std::max(kFewestDigits, std::to_string(part_count).size())) {
  std::string name = output.path.substr(0, output.path.find_last_not_of('/') + 1);
  folder_ = name + '/';
  if (const formats::Codec* codec = formats::codec_for_extension(formats::extension_of(name))) {
    compression_ = codec->extension;
    name.resize(name.size() - compression_.size());
  }
  format_ = output.format.value_or(
      formats::format_for_extension(formats::extension_of(name)).value_or(Format::kCsv));
}

std::string PartFiles::extension() const {
  constexpr std::array kExtensions = {".txt", ".csv", ".tsv", ".jsonl", ".parquet"};
  return kExtensions[static_cast<std::size_t>(format_)] + compression_;
}

std::optional<Receipt> PartFiles::find(std::size_t part) const {
  if (!std::filesystem::exists(part_path(part)) || !std::filesystem::exists(receipt_path(part))) {
    return std::nullopt;
  }
  std::optional<Receipt> receipt = decode_receipt(DiskFile(receipt_path(part), O_RDONLY).read());
  const DiskFile file(part_path(part), O_RDONLY);
  if (!receipt || file.size() != receipt->size) return std::nullopt;
  if (receipt->summary.verification.mismatches > 0) return std::nullopt;
  // Reading every part again could take as long as the job. A copy has a new time, and is read.
  const bool same = file.modified() == receipt->modified || file.checksum() == receipt->checksum;
  return same ? receipt : std::nullopt;
}

PartFiles::Draft PartFiles::draft(std::size_t part) const {
  // A rank of a killed run may still be at work on the same part.
  return {part, fmt::format("{}.{}.{:08x}{}{}", folder_, stem(part), std::random_device()(), kDraft,
                            compression_)};
}

std::unique_ptr<formats::TableWriter> PartFiles::open(const Draft& draft,
                                                      const formats::Schema& schema) const {
  return formats::open_table_writer({draft.path_, format_}, schema);
}

void PartFiles::save(Draft draft, const LabelSummary& summary) const {
  const DiskFile file(draft.path_, O_RDONLY);
  file.sync();
  // Not synced: a receipt that is lost or torn only has its part done again.
  DiskFile(receipt_path(draft.part_), O_WRONLY | O_CREAT | O_TRUNC)
      .append(encode({file.size(), file.modified(), file.checksum(), summary}));
  if (rename(draft.path_.c_str(), part_path(draft.part_).c_str()) != 0) {
    formats::throw_system_error("cannot write " + part_path(draft.part_));
  }
  draft.path_.clear();
}

bool PartFiles::is_part(std::string_view name) {
  return formats::consume(name, kPrefix) && !name.empty() && is_digit(name[0]);
}

bool PartFiles::is_draft_or_receipt(std::string_view name) {
  return formats::consume(name, ".") && is_part(name);
}

std::optional<std::size_t> PartFiles::part_of_draft(std::string_view name) {
  if (!is_draft_or_receipt(name) || name.find(kDraft) == std::string_view::npos) return {};
  std::size_t number = 0;
  std::from_chars(name.data() + 1 + kPrefix.size(), name.data() + name.size(), number);
  return number - 1;
}

std::string PartFiles::stem(std::size_t part) const {
  return fmt::format("{}{:0{}}", kPrefix, part + 1, digits_);
}

std::string PartFiles::part_path(std::size_t part) const {
  return folder_ + stem(part) + extension();
}

std::string PartFiles::receipt_path(std::size_t part) const {
  return folder_ + '.' + stem(part) + ".done";
}

bool has_output_extension(const std::string& path) {
  const std::string extension = formats::extension_of(path);
  return formats::format_for_extension(extension) ||
         formats::codec_for_extension(extension) != nullptr;
}

}  // namespace gridmate::jobs
