#include "host/formats/bytes/file_list.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "host/system/descriptor.hpp"

namespace gridmate::formats {
namespace {

namespace fs = std::filesystem;

constexpr auto kOtherExtensions = std::to_array<std::string_view>(
    {".cbv", ".gif", ".htm", ".html", ".jpeg", ".jpg", ".log", ".md", ".parquet", ".partial",
     ".pdf", ".png", ".py", ".rtbw", ".rtbz", ".sh", ".svg", ".torrent"});
constexpr auto kOtherStems =
    std::to_array<std::string_view>({"copying", "licence", "license", "readme", "sha256sums"});

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool is_hidden(const fs::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) {
    return (part.native().starts_with('.') && part != "." && part != "..") || part == "__MACOSX";
  });
}

std::vector<std::string> files_below(const std::string& folder, std::vector<std::string>& skipped) {
  std::vector<std::string> files;
  try {
    const auto options = fs::directory_options::follow_directory_symlink;
    for (fs::recursive_directory_iterator entry(folder, options); entry != end(entry); ++entry) {
      if (is_hidden(entry->path().filename())) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory() && !entry->is_other() &&
                 is_wanted(entry->path().filename(), entry->path(), skipped)) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot read " + (error.path1().empty() ? folder : error.path1().string()) + ": " +
                error.code().message());
  }
  if (files.empty()) throw Error("the folder " + folder + " holds no files to read");
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

std::string extension_of(std::string_view path) { return lower_case(fs::path(path).extension()); }

bool is_wanted(const std::string& relative_path, const std::string& shown_as,
               std::vector<std::string>& skipped) {
  const fs::path path(relative_path);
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
