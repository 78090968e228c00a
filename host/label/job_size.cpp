#include "host/label/job.hpp"

#include <array>

#include "core/mates/findings.hpp"

namespace gridmate::jobs {
namespace {

/// The bytes of text in a second.
struct TextRates {
  double of_a_thread;
  double of_a_gpu;
  double of_a_feeding_thread;
};

constexpr TextRates kRecordRates = {640e6, 30e9, 2e9};
constexpr TextRates kPerPlyRates = {160e6, 10e9, 1.3e9};

/// What a search for mates of each length adds to the work on a position, in multiples of it.
constexpr std::array<double, kMaxMateMoves + 1> kMateWork = {0, 2, 64, 1024, 16e3, 256e3};

/// From this length on, one hard position takes a thread so long that a short input says nothing.
constexpr int kLongMate = 4;
constexpr double kHardMateSeconds = 60;

}  // namespace

formats::LikelyText likely_text_of(const LabelRequest& request) {
  constexpr double kUsualGameBytes = 512;
  if (request.table) return {static_cast<double>(request.table->row_count()) * kUsualGameBytes};
  if (request.fens) {
    return {static_cast<double>(request.fens->size()) *
            (are_games(*request.fens) ? kUsualGameBytes : formats::kUsualFenBytes)};
  }
  const formats::LikelyText all = formats::likely_text(request.inputs);
  const double shards = request.shard.value_or(Shard{}).count;
  return {all.bytes / shards, all.unpacking_seconds / shards, all.in_order_seconds / shards};
}

Workload workload_of(const formats::LikelyText& text, const LabelRequest& request) {
  const TextRates rates = request.per_ply ? kPerPlyRates : kRecordRates;
  const double labelling = text.bytes / rates.of_a_thread;
  // A full search for helpmates runs on the host either way: only the screening counts.
  const double screening = request.winnability == WinnabilityMode::kOff ? 0 : 1;
  const double searching = labelling * (screening + kMateWork.at(request.mate)) +
                           (request.mate >= kLongMate ? kHardMateSeconds : 0);
  return {.on_cpu = labelling + searching,
          .on_gpu = text.bytes / rates.of_a_gpu + searching / kThreadsLikeAGpu,
          .feeding = text.bytes / rates.of_a_feeding_thread,
          .reading = text.unpacking_seconds,
          .in_order = text.in_order_seconds};
}

}  // namespace gridmate::jobs
