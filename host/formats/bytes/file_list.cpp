#include "host/formats/bytes/input_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <set>

#include "core/text/ascii.hpp"
#include "host/system/descriptor.hpp"

namespace gridmate::formats {
namespace {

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
