// Perft for callers that want numbers, not rows.
#pragma once

#include <string>
#include <vector>

#include "host/api/library/background.hpp"

namespace gridmate::api {

struct Counted {
  std::string move;  ///< under `divide`
  NodeCount nodes;
};

/// A count for each of the request's `fens`, or for each of their moves. A bad one is thrown.
std::vector<Counted> count(jobs::PerftRequest request, const Caller& caller);

/// In UCI notation, sorted.
std::vector<std::string> legal_moves(std::string_view fen, bool chess960, const Caller& caller);

std::shared_ptr<const formats::Fens> fens_of(std::vector<std::string> texts);

}  // namespace gridmate::api
