// Parquet names its columns before its first row, so packing starts with a look at all tags.

#include "host/label/job.hpp"
#include "host/stream/read_through.hpp"

namespace gridmate::jobs {
namespace {

formats::TagColumns tags_of(const formats::RecordBatch& batch) {
  if (!batch.holds_games && !batch.positions.empty()) {
    throw Failure(Diagnostic{.cause = "only games can be packed, and this holds positions",
                             .place = {batch.source}});
  }
  formats::TagColumns tags;
  try {
    for (const auto& [record, name, value] : batch.all_tags) tags.add(name, value);
  } catch (const Error& error) {
    throw Failure(diagnostic_of(error).at({batch.source}));
  }
  return tags;
}

}  // namespace

std::vector<formats::TagColumn> find_packed_tags(const LabelRequest& request,
                                                 const formats::PipeCopies& copies,
                                                 const JobContext& context) {
  const formats::ReadOptions options{.chess960 = request.chess960,
                                     .fen_column = request.fen_column,
                                     .moves_column = request.moves_column,
                                     // Tables have these under other names.
                                     .tags = {"WhiteElo", "BlackElo", "TimeControl"},
                                     .all_cells = true,
                                     .may_want_game = [](const auto& /*tags*/) { return false; },
                                     .lists_tags = true};
  const MemoryShares memory(request, context.memory);
  const std::unique_ptr<formats::Sources> sources =
      request.is_in_memory()
          ? sources_in_memory(request)
          : std::make_unique<formats::Inputs>(request.inputs, request.encoding, copies);
  formats::InputChunks chunks(*sources, options, kReadThroughBytes,
                              formats::Buffers(memory.frames));
  formats::TagColumns tags;
  read_through("list tags", chunks, memory.batches, tags_of, [&](const formats::TagColumns& later) {
    tags.add(later);
    context.advance({});
  });
  return tags.all();
}

}  // namespace gridmate::jobs
