// gridmate._native. The package around it checks the arguments and holds the documentation.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "host/api/table_stream.hpp"
#include "host/formats/quantities.hpp"
#include "host/python/arrow_export.hpp"
#include "host/python/arrow_stream.hpp"
#include "host/python/sources.hpp"

namespace gridmate::python {
namespace {

/// Gives `call(sink)`, made without the GIL, and then issues the warnings that went to `sink`.
template <class Call>
auto with_warnings(const Call& call) {
  std::vector<std::string> warnings;
  const jobs::MessageSink sink = [&](const std::string& message) { warnings.push_back(message); };
  try {
    auto result = without_gil([&] { return call(sink); });
    std::ranges::for_each(warnings, warn);
    return result;
  } catch (const Error&) {
    std::ranges::for_each(warnings, warn);
    throw;
  }
}

/// The same for `call(options)`.
template <class Call>
auto run(RunOptions options, const Call& call) {
  return with_warnings([&](const jobs::MessageSink& sink) {
    options.poll = check_signals;
    options.on_warning = sink;
    return call(options);
  });
}

template <class Struct>
nb::capsule capsule_of(Struct exported) {
  return nb::capsule(static_cast<Struct*>(new Owned<Struct>(&exported)), kCapsuleName<Struct>,
                     [](void* contents) noexcept {
                       delete static_cast<Owned<Struct>*>(static_cast<Struct*>(contents));
                     });
}

nb::object int_of(NodeCount count) {
  return count.high == 0 ? nb::int_(count.low) : nb::int_(nb::cast(to_string(count)));
}

struct RowBatch {
  formats::Schema schema;
  std::shared_ptr<const formats::Table> table;

  nb::dict to_pydict() const {
    nb::dict columns;
    for (std::size_t column = 0; column < schema.size(); ++column) {
      nb::list values;
      for (std::size_t row = 0; row < table->row_count(); ++row) {
        values.append(api::value_at((*table)[column], row));
      }
      columns[nb::cast(schema[column].name)] = values;
    }
    return columns;
  }
};

struct FenColumn {
  std::shared_ptr<const api::Fens> fens;

  /// A missing one is empty.
  std::vector<std::string> texts() const {
    std::vector<std::string> all(fens->size());
    for (std::size_t index = 0; index < all.size(); ++index)
      all[index] = fens->at(index).value_or("");
    return all;
  }
};

struct Job {
  std::shared_ptr<api::Labelling> labelling;
};

Job plan(api::LabelSource source, LabelRequest request) {
  request.run.poll = check_signals;
  return {without_gil([&] { return api::Labelling::plan(std::move(source), request); })};
}

std::optional<RowBatch> next_batch(api::TableStream& stream) {
  std::optional<formats::Table> table = with_warnings(
      [&](const jobs::MessageSink& sink) { return stream.next(check_signals, sink); });
  if (!table) return std::nullopt;
  return RowBatch{stream.labelling().schema(), std::make_shared<formats::Table>(std::move(*table))};
}

void bind_options(nb::module_& module) {
  nb::class_<RunOptions>(module, "RunOptions")
      .def(nb::init<>())
      .def_rw("backend", &RunOptions::backend)
      .def_rw("devices", &RunOptions::devices)
      .def_rw("threads", &RunOptions::threads)
      .def_rw("memory", &RunOptions::memory)
      .def_rw("chess960", &RunOptions::chess960)
      .def_rw("verify", &RunOptions::verify);
  nb::class_<LabelRequest>(module, "LabelRequest")
      .def(nb::init<>())
      .def_rw("columns", &LabelRequest::columns)
      .def_rw("tags", &LabelRequest::tags)
      .def_rw("fen_column", &LabelRequest::fen_column)
      .def_rw("per_ply", &LabelRequest::per_ply)
      .def_rw("unique", &LabelRequest::unique)
      .def_rw("winnability", &LabelRequest::winnability)
      .def_rw("budget", &LabelRequest::budget)
      .def_rw("mate", &LabelRequest::mate)
      .def_rw("syzygy", &LabelRequest::syzygy)
      .def_rw("strict", &LabelRequest::strict)
      .def_rw("run", &LabelRequest::run);
  module.def("parse_memory", formats::parse_memory);
  module.def("parse_share", formats::parse_share);
}

void bind_perft(nb::module_& module) {
  using Strings = std::vector<std::string>;
  module.def("perft", [](const FenColumn& column, int depth, const Strings& moves, bool hash,
                         const RunOptions& options) {
    const auto count = [&](const RunOptions& all) {
      return perft_each(column.texts(), depth, {moves, hash, all});
    };
    nb::list counts;
    for (const NodeCount nodes : run(options, count)) counts.append(int_of(nodes));
    return counts;
  });
  module.def("divide", [](const std::string& fen, int depth, const Strings& moves, bool hash,
                          const RunOptions& options) {
    const auto count = [&](const RunOptions& all) {
      return divide(fen, depth, {moves, hash, all});
    };
    nb::dict counts;
    for (const auto& [move, nodes] : run(options, count)) counts[move.c_str()] = int_of(nodes);
    return counts;
  });
  module.def("legal_moves", [](const std::string& fen, bool chess960) {
    return legal_moves(fen, {.chess960 = chess960, .on_warning = warn});
  });
}

void bind_batches(nb::module_& module) {
  nb::class_<RowBatch>(module, "Batch", "Some rows, which pyarrow.record_batch() and Polars take.")
      .def("__len__", [](const RowBatch& batch) { return batch.table->row_count(); })
      .def(
          "__arrow_c_array__",
          [](const RowBatch& batch, nb::handle /*requested_schema*/) {
            return nb::make_tuple(capsule_of(export_schema(batch.schema)),
                                  capsule_of(export_table(batch.table)));
          },
          nb::arg("requested_schema") = nb::none())
      .def("to_pydict", &RowBatch::to_pydict, "Each column as a list, by its name.");
  nb::class_<api::TableStream>(module, "Reader").def("next", next_batch);
}

void bind_label(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def("columns",
           [](const Job& job) {
             nb::list names;
             for (const formats::Field& field : job.labelling->schema()) names.append(field.name);
             return names;
           })
      .def("summary",
           [](const Job& job) -> nb::object {
             const std::optional<Summary> seen = job.labelling->summary();
             if (!seen) return nb::none();
             return nb::make_tuple(seen->records, seen->bad_records, seen->rows, seen->verified,
                                   seen->backend);
           })
      .def("reader", [](const Job& job) { return new api::TableStream(job.labelling); })
      .def("arrow_schema",
           [](const Job& job) { return capsule_of(export_schema(job.labelling->schema())); })
      .def("arrow_stream", [](const Job& job) { return capsule_of(export_stream(job.labelling)); });
  module.def("label_files", [](const std::vector<nb::bytes>& paths, const LabelRequest& request) {
    api::Paths names;
    for (const nb::bytes& path : paths) names.emplace_back(path.c_str(), path.size());
    return plan(std::move(names), request);
  });
  module.def("label_fens", [](const FenColumn& column, const LabelRequest& request) {
    return plan(column.fens, request);
  });
}

void bind_sources(nb::module_& module) {
  nb::class_<FenColumn>(module, "Fens");  // NOLINT(bugprone-unused-raii)
  module.def("fens_from_items",
             [](const nb::iterable& items) { return FenColumn{fens_from_items(items)}; });
  module.def("fens_from_arrow",
             [](nb::handle column) { return FenColumn{fens_from_arrow(column)}; });
}

nb::tuple describe_devices() {
  const Devices found = without_gil(devices);
  nb::list gpus;
  for (const Gpu& gpu : found.gpus) {
    gpus.append(nb::make_tuple(gpu.index, gpu.name, gpu.memory, gpu.multiprocessors,
                               gpu.compute_capability, gpu.pci_address, gpu.uuid));
  }
  return nb::make_tuple(gpus, found.cpu);
}

}  // namespace
}  // namespace gridmate::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace python = gridmate::python;
  nanobind::set_leak_warnings(false);  // daemon threads keep their objects, which is no fault
  Py_AtExit(gridmate::api::Task::stop_all);
  python::translate_errors();
  python::bind_options(module);
  python::bind_sources(module);
  python::bind_perft(module);
  python::bind_batches(module);
  python::bind_label(module);
  module.def("devices", python::describe_devices);
  module.attr("START") = gridmate::kStartFen;
  module.attr("VERSION") = gridmate::version();
}
