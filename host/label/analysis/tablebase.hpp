#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>
#include "core/board/position.hpp"
#include "core/diagnostic.hpp"
#include "core/mates/findings.hpp"

namespace gridmate::jobs {

/// A folder of Syzygy tables. Any number of threads may probe any number of these at once.
class Tablebase {
 public:
  /// Throws if the folder has no tables or a damaged one, or gridmate was built without Fathom.
  explicit Tablebase(const std::string& folder);

  /// Unknown where no table applies. It uses all threads.
  std::vector<Wdl> probe(std::span<const Position> positions) const;

 private:
  std::string folder_;
  std::vector<std::string> materials_;  ///< of its tables, as in "KRPvKR"
};

/// For a position that probe() had no answer for: a warning, unless no Syzygy table could have one.
Diagnostics why_no_wdl(const Position& position);

/// Throws unless the file is a WDL table as long as its header says. Fathom would take a foreign
/// file for no table and leave its positions empty, and would read past the end of a cut one.
void check_syzygy_file(const std::filesystem::path& path);

}  // namespace gridmate::jobs
