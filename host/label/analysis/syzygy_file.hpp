#pragma once

#include <filesystem>

namespace gridmate::jobs {

/// Throws unless the file is a WDL table as long as its header says. Fathom would take a foreign
/// file for no table and leave its positions empty, and would read past the end of a cut one.
void check_syzygy_file(const std::filesystem::path& path);

}  // namespace gridmate::jobs
