#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridmate::formats {

/// In lower case and with its dot: ".zst" for "a/b.pgn.ZST".
std::string extension_of(std::string_view path);

/// Whether a file that was found in a folder or an archive is read. Those that are plainly
/// something else are not, and join `skipped` unless they are hidden.
bool is_wanted(const std::string& relative_path, const std::string& shown_as,
               std::vector<std::string>& skipped);

/// The arguments, with each folder replaced by the files below it in the order of their paths.
std::vector<std::string> list_files(const std::vector<std::string>& arguments,
                                    std::vector<std::string>& skipped);

}  // namespace gridmate::formats
