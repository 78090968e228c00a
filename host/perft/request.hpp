#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/cluster/devices.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/table_writer.hpp"
#include "host/store/identity.hpp"

namespace gridmate::jobs {

/// host/api/options.cpp says what each option means.
struct PerftRequest {
  std::vector<std::string> inputs;
  std::shared_ptr<const formats::Fens> fens;  ///< in place of `inputs`
  bool chess960_starts = false;               ///< likewise
  std::optional<std::string> fen;             ///< likewise. With none of them, the initial position

  std::string fen_column;
  std::string encoding;
  std::vector<std::string> tags;
  bool chess960 = false;
  std::vector<std::string> moves;
  std::optional<int> depth;
  std::optional<int> max_depth;
  bool divide = false;
  bool statistics = false;
  bool unique = false;
  bool merge = true;
  double verify = 0;
  bool strict = false;
  std::string checkpoint;
  std::string subtrees;
  std::optional<Shard> shard;
  std::string timings;
  formats::OutputOptions output;
  BackendOptions backend;

  store::SavedOptions saved;

  /// Whether its trees must be cut into subtrees even for one device.
  bool needs_subtrees() const {
    return !checkpoint.empty() || !subtrees.empty() || (shard && !shard->is_whole());
  }
};

/// The files of a checkpoint.
inline constexpr std::string_view kTaskJournal = "perft.journal";
inline constexpr std::string_view kCaseJournal = "perft.cases";

/// The list of subtrees may hold one part in this many of a job's memory, and so may a task.
inline constexpr std::size_t kListShareIsOneIn = 16;

}  // namespace gridmate::jobs
