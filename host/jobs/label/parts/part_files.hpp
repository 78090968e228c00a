#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "host/formats/table_writer.hpp"
#include "host/jobs/label/parts/receipt.hpp"

namespace gridmate::jobs {

/// The files of the parts in a folder. `part-00003.csv` is complete if it is the file that the
/// receipt `.part-00003.done` describes. Until then it is `.part-00003.*.draft`. Readers of
/// datasets pass over names that start with a dot.
class PartFiles {
 public:
  /// The file of a part under way. Unless it is saved it is removed, so that a full disk gets its
  /// room back.
  class Draft {
   public:
    Draft(Draft&& other) noexcept : part_(other.part_), path_(std::exchange(other.path_, {})) {}
    ~Draft();

   private:
    friend PartFiles;
    Draft(std::size_t part, std::string path) : part_(part), path_(std::move(path)) {}

    std::size_t part_;
    std::string path_;
  };

  /// `output.path` is the folder. Without a format, its extensions tell, as those of a file do.
  PartFiles(const formats::OutputOptions& output, std::size_t part_count);

  const std::string& folder() const { return folder_; }

  /// As in ".csv.zst".
  std::string extension() const;

  /// Nothing unless the part is complete, and --verify has found no fault with it.
  std::optional<Receipt> find(std::size_t part) const;

  Draft draft(std::size_t part) const;
  std::unique_ptr<formats::TableWriter> open(const Draft& draft,
                                             const formats::Schema& schema) const;

  /// Waits until a draft whose writer has finished is on the disk, and gives it the part's name.
  void save(Draft draft, const LabelSummary& summary) const;

  static bool is_part(std::string_view name);
  static bool is_draft_or_receipt(std::string_view name);

  /// The part that a file is a draft of, if it is one.
  static std::optional<std::size_t> part_of_draft(std::string_view name);

 private:
  std::string stem(std::size_t part) const;
  std::string part_path(std::size_t part) const;
  std::string receipt_path(std::size_t part) const;

  std::string folder_;  ///< ends in a slash
  formats::Format format_;
  std::string compression_;  ///< an extension, or empty
  std::size_t digits_;
};

/// Whether the extension of a name is that of a format or of a compression.
bool has_output_extension(const std::string& path);

}  // namespace gridmate::jobs
