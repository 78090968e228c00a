#include "host/api/library/row_job.hpp"

#include "host/formats/notation/moves.hpp"

namespace gridmate::api {
namespace {

class FenStrings final : public formats::Fens {
 public:
  explicit FenStrings(std::vector<std::string> texts) : texts_(std::move(texts)) {}

  std::size_t size() const override { return texts_.size(); }
  std::optional<std::string_view> at(std::size_t index) const override { return texts_[index]; }

 private:
  std::vector<std::string> texts_;
};

/// One of one needs no name.
Place place_of(std::size_t index, std::size_t count) {
  return count == 1 ? Place{} : Place{std::string(formats::kFensSource), index + 1};
}

/// A job, with all that it needs and finds.
struct Counting {
  std::optional<formats::PositionRecord> next() {
    if (taken == positions.size()) return std::nullopt;
    const bool alone = positions.size() == 1;
    const Position& position = positions[taken++];
    return formats::PositionRecord{alone ? "" : formats::kFensSource, taken, alone ? 0 : taken,
                                   position};
  }

  void collect(std::span<const jobs::PerftCase> cases) {
    for (const jobs::PerftCase& item : cases) {
      if (!item.errors.empty()) throw Failure<BadArgument>(item.errors[0].at(item.place()));
      for (const jobs::PerftTree& tree : item.trees) {
        const Count nodes = tree.counts[kNodes];
        if (request.divide && tree.move.empty()) continue;
        counts.push_back(
            {tree.move,
             {static_cast<std::uint64_t>(nodes >> 64), static_cast<std::uint64_t>(nodes)}});
      }
    }
  }

  jobs::PerftRequest request;
  std::vector<Position> positions;
  std::size_t taken = 0;
  std::vector<Counted> counts{};
};

}  // namespace

std::vector<Position> read_positions(const formats::Fens& fens, bool chess960,
                                     const Caller& caller) {
  constexpr std::size_t kFensBetweenPolls = 1 << 16;
  const JobContext context =
      jobs::telling_first_few({.on_diagnostic = [&](Severity /*warning*/, const Diagnostic& found) {
        if (caller.on_warning) caller.on_warning(found.text());
      }});
  std::vector<Position> positions;
  for (std::size_t index = 0; index < fens.size(); ++index) {
    const formats::ParsedFen parsed =
        formats::parse_position(fens.at(index).value_or(""), chess960);
    if (!parsed.errors.empty())
      throw Failure<BadArgument>(parsed.errors[0].at(place_of(index, fens.size())));
    for (const Diagnostic& warning : parsed.warnings)
      context.warn(warning.at(place_of(index, fens.size())));
    if ((index + 1) % kFensBetweenPolls == 0 && caller.poll) caller.poll();
    positions.push_back(parsed.position);
  }
  return positions;
}

std::vector<Counted> count(jobs::PerftRequest request, const Caller& caller) {
  refuse_unused_devices(request.backend);
  if (request.divide && request.depth == 0) throw BadArgument("divide needs a depth of at least 1");
  std::vector<Position> positions = read_positions(*request.fens, request.chess960, caller);
  request.fens.reset();
  const auto job = std::make_shared<Counting>(Counting{std::move(request), std::move(positions)});
  Background([job](Session& session, const std::stop_token& /*stop*/) {
    session.run(job->request,
                {std::bind_front(&Counting::next, job), std::bind_front(&Counting::collect, job)});
  }).finish(caller);
  return std::move(job->counts);
}

std::vector<std::string> legal_moves(std::string_view fen, bool chess960, const Caller& caller) {
  return formats::uci_names(
      read_positions(FenStrings({std::string(fen)}), chess960, caller).front());
}

std::shared_ptr<const formats::Fens> fens_of(std::vector<std::string> texts) {
  return std::make_shared<FenStrings>(std::move(texts));
}

}  // namespace gridmate::api
