#include "host/label/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "host/cluster/cluster.hpp"
#include "host/cluster/device_pool.hpp"
#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/label/parts/parts.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

using system::counted;
using system::with_commas;

bool writes_to_folder(const LabelRequest& request) {
  if (!request.output.to_file() || request.writes_sides()) return false;
  const std::string extension = formats::extension_of(request.output.path);
  std::error_code reported_later;
  const bool is_new_folder = (request.shard || under_mpi()) &&
                             !std::filesystem::exists(request.output.path, reported_later) &&
                             !formats::format_for_extension(extension) &&
                             formats::codec_for_extension(extension) == nullptr;
  return is_new_folder ||
         request.output.names_folder();  // in this order: another shard may be making it
}

bool writes_ordinary_file(const LabelRequest& request) {
  std::error_code reported_later;
  return request.output.to_file() &&
         !std::filesystem::is_other(request.output.path, reported_later);
}

/// A reader such as DuckDB can stop only between batches, and a deep search would take minutes over
/// one of the usual size.
std::size_t most_bytes_for_a_reader(const LabelRequest& request) {
  return request.mate >= 4 || request.winnability == WinnabilityMode::kFull ? 1024 : SIZE_MAX;
}

std::unique_ptr<formats::TableWriter> open_output(const LabelRequest& request,
                                                  const formats::Schema& schema) {
  if (!request.writes_sides()) return open_table_writer(request.output, schema);
  std::vector<std::string> sides;
  for (const auto& [side, share] : request.split) sides.push_back(side);
  return open_side_writer(request.output, schema, std::move(sides));
}

/// One diagnostic for each kind: its first case, and how many more there are.
void tell(const Problems& problems, Severity severity, const JobContext& context) {
  for (auto [code, problem] : problems) {
    if (problem.count > 1)
      problem.first.asides.push_back("and " + with_commas(problem.count - 1) + " more like it");
    context.on_diagnostic(severity, problem.first);
  }
}

}  // namespace

std::unique_ptr<formats::Sources> sources_in_memory(const LabelRequest& request) {
  const std::string_view name = request.table              ? "table"
                                : are_games(*request.fens) ? "games"
                                                           : formats::kFensSource;
  return std::make_unique<formats::OneSource>(
      formats::make_table_source(std::string(name), request.table, 0, request.fens));
}

std::vector<std::string> output_paths(const LabelRequest& request) {
  if (!request.writes_sides() || !request.output.to_file()) return {request.output.path};
  std::vector<std::string> paths;
  for (const auto& [side, share] : request.split)
    paths.push_back(formats::path_of_side(request.output, side));
  return paths;
}

void LabelReport::interpret(const LabelColumns& columns) {
  has_outcomes = columns.stream_plan().proves;
  if (parts < all_parts || summary.records() == summary.bad_records) return;
  for (const int tag : Squares(columns.named_tags() & ~summary.tags_seen))
    absent_tags.push_back(columns.read_options().tags[tag]);
}

void LabelJob::prepare_to_pack(const JobContext& context) {
  if (inputs_ && !inputs_->share_read())
    throw Error("packing reads its input twice, so it takes a pipe only from the command");
  whole_.reset();
  inputs_.reset();
  // The first reading may take long, so what can be refused is refused before it.
  const LabelColumns columns(request, false);
  const bool is_folder = writes_to_folder(request);
  if (request.shard || is_folder) plan_parts(request);
  if (!is_folder && writes_ordinary_file(request)) open_output(request, columns.schema());
  copies_ = formats::copy_pipes(request.inputs, request.scratch, context);
  request.packed_tags = find_packed_tags(request, copies_, context);
}

const Labeller& LabelJob::whole() {
  if (whole_) return *whole_;
  if (!request.is_in_memory() && request.inputs.empty()) throw BadArgument("no file is named");
  if (request.fens && !(request.fen_column.empty() && request.moves_column.empty())) {
    throw Failure<BadArgument>(
        OptionName{request.fen_column.empty() ? "moves_column" : "fen_column"} +
        " is for files and tables; these texts are one column already");
  }
  if (!request.is_in_memory() && !inputs_)
    inputs_.emplace(request.inputs, request.encoding, copies_);
  format_of_whole_ = request.output.stated_format();
  return whole_.emplace(request, inputs_ && inputs_->has_several_sources());
}

/// The lead alone looks at the output, which other ranks might see before or after it is made.
bool LabelJob::saves_work(const Cluster& cluster) const {
  return !cluster.leads() || writes_to_folder(request);
}

void LabelJob::check_sharing(const Cluster& cluster) const {
  const bool folder = saves_work(cluster);
  const auto refuse = [](Phrase why) { throw Failure<BadArgument>(std::move(why)); };
  if (request.writes_sides() &&
      (cluster.size() > 1 || request.shard || !writes_ordinary_file(request))) {
    refuse(OptionName{"split"} +
           " writes a file for each side in this format, so it needs one process, and a file or "
           "folder for -o");
  }
  if ((request.counts_rows() || request.unique_games) && request.shard) {
    refuse(OptionName{request.unique         ? "unique"
                      : request.unique_moves ? "unique_moves"
                                             : "unique_games"} +
           " compares all rows, so it cannot be done in shards: use ranks");
  }
  if (!folder && cluster.size() > 1) {
    refuse(
        "several ranks cannot share one output: name a folder for their parts, as in -o labels/");
  }
  if (!folder && !request.shard && request.part_size != 0) {
    refuse(OptionName{"part_size"} + " needs " + OptionName{"shard"} +
           ", or a folder as in -o labels/");
  }
  if (request.is_in_memory() && (folder || request.shard))
    refuse("only files can be cut into parts");
}

/// Another shard may have the usable records, and to a reader the rows of errors are an answer.
bool LabelJob::is_usable(const LabelReport& report, bool has_reader) const {
  const LabelSummary& summary = report.summary;
  return report.parts < report.all_parts || request.is_in_memory() ||
         summary.records() > (has_reader ? 0 : summary.bad_records);
}

std::optional<LabelReport> LabelJob::run(Cluster& cluster, const JobContext& context,
                                         formats::TableWriter* reader) {
  check_sharing(cluster);
  request.output.memory = MemoryShares(request, context.memory).output;
  const auto devices = [&] {
    const bool wants_a_gpu =
        !request.stays_on_host() &&
        (cluster.size() > 1 ||
         worth_a_gpu(workload_of(likely_text_of(request), request), request.backend));
    return choose_devices(request.backend, context, wants_a_gpu);
  };
  if (request.packs() && cluster.leads()) prepare_to_pack(context);
  if (saves_work(cluster)) {
    std::optional<LabelReport> report = label_into_folder(request, devices(), cluster, context);
    if (!report) return std::nullopt;
    report->is_usable = is_usable(*report, false);
    return report;
  }

  std::optional<PartPlan> plan;
  if (request.shard) plan = plan_parts(request);
  // The library asks for the schema before it says in which format it saves.
  if (format_of_whole_ != request.output.stated_format()) whole_.reset();
  const Labeller& labeller = whole();
  const std::vector<Device> chosen = devices();
  DevicePool pool(chosen, context);
  const auto file = reader == nullptr ? open_output(request, schema()) : nullptr;
  formats::TableWriter& writer = reader == nullptr ? *file : *reader;
  const std::size_t most_bytes =
      reader != nullptr && !chosen[0].gpu ? most_bytes_for_a_reader(request) : SIZE_MAX;

  LabelReport report;
  if (plan) {
    const store::PartRange range = plan->share_of(request.shard.value_or(Shard{}));
    report = {.summary = label_parts(labeller, request, *plan, range, pool, writer, context),
              .parts = range.size(),
              .all_parts = plan->parts.size()};
  } else if (inputs_) {
    report.summary = labeller.run(*inputs_, pool, writer, context, most_bytes);
    report.summary.skipped = inputs_->skipped();
  } else {
    report.summary = labeller.run(*sources_in_memory(request), pool, writer, context, most_bytes);
  }
  report.backend = pool.description();
  report.interpret(labeller.columns());
  report.is_usable = is_usable(report, reader != nullptr);
  const system::TimedStep timed("write", system::Pace::kInOrder);
  // A run that failed must not replace a file.
  if (report.is_usable || !request.output.to_file()) writer.finish();
  return report;
}

void LabelJob::conclude(const LabelReport& report, const JobContext& context) const {
  const LabelSummary& summary = report.summary;
  constexpr std::size_t kMostNotes = 10;
  for (const std::string& note :
       std::span(summary.notes).first(std::min(summary.notes.size(), kMostNotes)))
    context.tell(Severity::kNote, note);
  if (summary.notes.size() > kMostNotes)
    context.tell(Severity::kNote, "and " + counted(summary.notes.size() - kMostNotes, "more note"));
  for (const std::string& tag : report.absent_tags) context.warn(formats::absent_tag_warning(tag));
  if (report.parts < report.all_parts) {
    const Phrase hint =
        report.parts == 0 ? "; a lower " + OptionName{"part_size"} + " may make more" : "";
    context.tell(Severity::kStatus, fmt::format("this shard has {} of {}", report.parts,
                                                counted(report.all_parts, "part")) +
                                        hint);
  } else if (writes_to_folder(request)) {
    context.tell(Severity::kStatus,
                 "the rows are in " + counted(report.parts, "part") + " in " + request.output.path);
  }
  if (request.writes_sides() && report.is_usable)
    context.tell(Severity::kStatus,
                 fmt::format("the sides are in {}", fmt::join(output_paths(request), ", ")));
  if (const std::size_t files = summary.skipped.size(); files > 0) {
    context.tell(Severity::kNote,
                 "skipped " + summary.skipped[0] +
                     (files > 1 ? " and " + counted(files - 1, "other file") : ""));
  }
  tell(summary.warnings, Severity::kWarning, context);
  tell(summary.errors, request.strict ? Severity::kFailedCheck : Severity::kError, context);
  if (!report.is_usable) {
    throw Error(summary.records() == 0 ? "the input holds no game and no position"
                                       : "no usable record: all have errors");
  }

  const Verification& verification = summary.verification;
  for (const Diagnostic& example : verification.examples) context.fail_check(example);
  if (verification.mismatches > 0) {
    context.tell(
        Severity::kFailedCheck,
        OptionName{"verify"} + fmt::format(": the reference disagrees on {} of {}, labelled on {}",
                                           with_commas(verification.mismatches),
                                           counted(verification.checked, "record"),
                                           fmt::join(verification.devices, ", ")));
  }
  if (request.strict && summary.bad_records > 0) {
    context.tell(
        Severity::kFailedCheck,
        OptionName{"strict"} + fmt::format(": {} of {} {} bad", with_commas(summary.bad_records),
                                           counted(summary.records(), "record"),
                                           summary.bad_records == 1 ? "is" : "are"));
  }
}

}  // namespace gridmate::jobs
