#include "host/label/parts/part_worker.hpp"

#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/label/parts/parts.hpp"
#include "host/label/parts/places.hpp"
#include "host/label/parts/saved.hpp"

namespace gridmate::jobs {
namespace {

class NoWriter final : public formats::TableWriter {
 public:
  formats::EncodedRows encode(const formats::Table& /*table*/) const override { return {}; }
  void write(formats::EncodedRows /*rows*/) override {}
  void finish() override {}
};

std::string without_slashes(const std::string& folder) {
  return folder.substr(0, folder.find_last_not_of('/') + 1);
}

/// Its extension, or nothing.
std::string_view compression_of(const std::string& folder) {
  const formats::Codec* codec =
      formats::codec_for_extension(formats::extension_of(without_slashes(folder)));
  return codec != nullptr ? codec->extension : "";
}

}  // namespace

formats::Format part_format(const formats::OutputOptions& output) {
  return output.stated_format().value_or(formats::Format::kCsv);
}

store::PartFiles part_files(const formats::OutputOptions& output, std::size_t part_count,
                            const formats::Schema& schema) {
  std::string extension(formats::kFormatExtensions[static_cast<std::size_t>(part_format(output))]);
  const store::ParquetWrapper wrapper(extension == ".parquet" ? empty_parquet(schema) : "");
  return {output.path, extension.append(compression_of(output.path)), part_count, wrapper};
}

Worker PartWorker::as_worker(std::string name) {
  return {std::move(name), description(), std::bind_front(&PartWorker::work, this)};
}

Bytes PartWorker::work(const Bytes& task, const JobContext& context) {
  if (task.empty()) {
    await_saving();
    return {};
  }
  try {
    return pack(label(unpack<PartTask>(task), context));
  } catch (const DeviceFault&) {
    await_saving();  // the job may go on, and no task will follow
    throw;
  }
}

PartAnswer PartWorker::label(const PartTask& task, const JobContext& context) {
  if (task.pass == Pass::kPlaces)
    return {to_findings(count_records(task.slice, request_, context))};
  if (!labeller_) {
    LabelRequest request = request_;
    request.packed_tags = task.packed_tags;
    labeller_.emplace(std::move(request), task.several_sources);
    tables_ = checksum_of_tables(request_);
  }
  const Labeller& labeller = *labeller_;
  const std::unique_ptr<PartRepeats> repeats =
      make_part_repeats(request_, task.pass, task.part, context.memory);
  if (repeats->only_looks()) {
    NoWriter nowhere;
    label_part(labeller, task.slice, pool_, nowhere, context, repeats.get());
    repeats->finish();
    return {to_findings({})};
  }
  const store::PartFiles files = part_files(request_.output, task.part_count, labeller.schema());
  store::PartFiles::Draft draft = files.draft(task.part);
  const auto writer = formats::open_table_writer(
      {draft.path(), part_format(request_.output), request_.output.memory, /*syncs=*/false},
      labeller.schema());
  const LabelSummary summary =
      label_part(labeller, task.slice, pool_, *writer, context, repeats.get());
  const system::TimedStep timed("write", system::Pace::kInOrder);
  writer->finish();
  PartAnswer answer{to_findings(summary, tables_), summary.streamed, summary.declined};
  await_saving();
  saving_ = std::async(std::launch::async, &store::PartFiles::save, files, std::move(draft),
                       answer.findings);
  return answer;
}

void PartWorker::await_saving() {
  if (saving_.valid()) saving_.get();
}

}  // namespace gridmate::jobs
