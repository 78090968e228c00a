// gridmate._native. The package around it checks the arguments and holds the documentation.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "host/api/library/batch_stream.hpp"
#include "host/api/library/row_job.hpp"
#include "host/api/library/table_stream.hpp"
#include "host/api/options.hpp"
#include "host/formats/text.hpp"
#include "host/python/arrow.hpp"
#include "host/python/interpreter.hpp"

namespace gridmate::python {
namespace {

std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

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

nb::object numbers_in(nb::handle text) {
  nb::list numbers;
  for (const nb::handle word : text.attr("split")()) numbers.append(nb::int_(word));
  return numbers;
}

struct RowBatch {
  formats::Schema schema;
  std::shared_ptr<const formats::Table> table;

  nb::dict to_pydict() const {
    nb::dict columns;
    for (std::size_t column = 0; column < schema.size(); ++column) {
      nb::list values;
      for (std::size_t row = 0; row < table->row_count(); ++row) {
        const nb::object value = nb::cast(api::value_at((*table)[column], row));
        const bool is_list = schema[column].type == Type::kList && !value.is_none();
        values.append(is_list ? numbers_in(value) : value);
      }
      columns[nb::cast(schema[column].name)] = values;
    }
    return columns;
  }
};

/// A table of one column of texts is both.
struct InMemory {
  std::shared_ptr<const formats::Fens> fens;
  std::shared_ptr<const formats::MemoryTable> table;
};

InMemory from_arrow(nb::handle source) {
  const auto table = table_from_arrow(source);
  InMemory found{texts_of(table), table};
  const std::string_view type =
      table->schema().n_children == 1 ? table->schema().children[0]->format : "";
  if (!found.fens && table->is_one_column() && type != "+l" && type != "+L") {
    throw BadArgument("FENs and games are strings, but the column has the Arrow type " +
                      formats::excerpt(type));
  }
  return found;
}

void give(const InMemory& source, jobs::LabelRequest& request) {
  const bool names_a_column = !request.fen_column.empty() || !request.moves_column.empty();
  if (source.table && (!source.fens || (names_a_column && !source.table->is_one_column()))) {
    request.table = source.table;
  } else {
    request.fens = source.fens;
  }
}

void give(const InMemory& source, jobs::PerftRequest& request) {
  if (!source.fens) throw BadArgument("perft takes no table: give only its column of FENs");
  request.fens = source.fens;
}

struct Job {
  std::shared_ptr<api::RowJob> rows;
};

using Source = std::variant<InMemory, std::vector<nb::bytes>>;
using Settings = std::vector<std::pair<std::string, std::variant<nb::bytes, std::int64_t>>>;

template <class Request>
Request request_of(const Source& source, const Settings& settings) {
  Request request;
  api::OptionTable table = api::options_of(request);
  for (const auto& [name, value] : settings) {
    const auto* text = std::get_if<nb::bytes>(&value);
    if (text != nullptr) {
      table.set(name, text_of(*text));
    } else {
      table.set(name, std::get<std::int64_t>(value));
    }
  }
  if (const auto* in_memory = std::get_if<InMemory>(&source)) {
    give(*in_memory, request);
  } else {
    for (const nb::bytes& path : std::get<1>(source)) request.inputs.push_back(text_of(path));
  }
  return request;
}

template <class Request>
Job plan(const Source& source, const Settings& settings) {
  const auto request = request_of<Request>(source, settings);
  return {
      with_warnings([&](const api::Caller& caller) { return api::RowJob::plan(request, caller); })};
}

/// The kind and the help of each option that is a keyword, by its name.
template <class Request>
nb::dict keywords() {
  constexpr std::array kKinds = {"switch", "number", "choice", "path", "text", "list"};
  Request request;
  const api::OptionTable table = api::options_of(request);
  nb::dict found;
  for (const api::Option& option : table.options()) {
    if (option.kind == api::Option::Kind::kInputs || option.group == api::Option::Group::kOutput)
      continue;
    found[option.name.c_str()] =
        nb::make_tuple(kKinds.at(static_cast<std::size_t>(option.kind)), option.help);
  }
  return found;
}

nb::tuple tuple_of(const Summary& seen) {
  return nb::make_tuple(seen.records, seen.bad_records, seen.rows, seen.verified, seen.backend);
}

std::optional<RowBatch> next_batch(api::TableStream& stream) {
  std::optional<formats::Table> table =
      with_warnings([&](const api::Caller& caller) { return stream.next(caller); });
  if (!table) return std::nullopt;
  return RowBatch{stream.job().schema(), std::make_shared<formats::Table>(std::move(*table))};
}

void bind_counts(nb::module_& module) {
  module.def("count", [](const InMemory& column, const Settings& settings) {
    const auto request = request_of<jobs::PerftRequest>(column, settings);
    nb::list counts;
    for (const auto& [move, nodes] :
         with_warnings([&](const api::Caller& caller) { return api::count(request, caller); })) {
      counts.append(request.divide ? nb::make_tuple(move, int_of(nodes)) : int_of(nodes));
    }
    return counts;
  });
  module.def("legal_moves", [](const std::string& fen, bool chess960) {
    return api::legal_moves(fen, chess960, {.on_warning = warn});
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

void bind_jobs(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def("columns",
           [](const Job& job) {
             nb::list names;
             for (const formats::Field& field : job.rows->schema()) names.append(field.name);
             return names;
           })
      .def("summary",
           [](const Job& job) -> nb::object {
             const std::optional<Summary> seen = job.rows->summary();
             if (!seen) return nb::none();
             return tuple_of(*seen);
           })
      .def("save",
           [](const Job& job, const nb::bytes& path, const std::string& format) {
             const std::string name = text_of(path);
             return tuple_of(with_warnings(
                 [&](const api::Caller& caller) { return job.rows->save(name, format, caller); }));
           })
      .def("reader", [](const Job& job) { return new api::TableStream(job.rows); })
      .def("arrow_schema",
           [](const Job& job) { return capsule_of(export_schema(job.rows->schema())); })
      .def("arrow_stream", [](const Job& job) { return capsule_of(export_stream(job.rows)); });
  module.def("label", plan<jobs::LabelRequest>);
  module.def("perft", plan<jobs::PerftRequest>);
  module.attr("LABEL_KEYWORDS") = keywords<jobs::LabelRequest>();
  module.attr("PERFT_KEYWORDS") = keywords<jobs::PerftRequest>();
}

using Share = std::pair<std::uint32_t, std::uint32_t>;

api::BatchStream* plan_batches(const Source& source, const Settings& settings,
                               const nb::dict& how) {
  const auto field = [&]<class T>(const char* name, T& value) { value = nb::cast<T>(how[name]); };
  const auto share = [&](const char* name) {
    const auto [index, count] = nb::cast<Share>(how[name]);
    return Shard{index, count};
  };
  api::BatchRequest request{.rows = request_of<jobs::LabelRequest>(source, settings),
                            .order = {.rank = share("rank"), .worker = share("worker")}};
  field("device", request.device);
  field("planes", request.planes);
  field("legal_mask", request.legal_mask);
  field("size", request.order.size);
  field("shuffle", request.order.shuffle);
  field("shuffle_seed", request.order.shuffle_seed);
  field("epoch", request.order.epoch);
  field("drop_last", request.order.drop_last);
  field("skip", request.order.skip);
  return with_warnings([&](const api::Caller& caller) {
           return std::make_unique<api::BatchStream>(request, caller);
         })
      .release();
}

nb::object cells_of(const jobs::BatchTexts& texts) {
  nb::object cells = nb::cast(texts.cells);
  if (!texts.are_lists) return cells;
  const nb::object array = nb::module_::import_("numpy").attr("array");
  nb::list lists;
  for (const nb::handle cell : cells)
    lists.append(cell.is_none() ? nb::none() : array(numbers_in(cell), "int16"));
  return lists;
}

nb::object next_arrays(api::BatchStream& stream) {
  const std::optional<jobs::TrainingBatch> batch =
      with_warnings([&](const api::Caller& caller) { return stream.next(caller); });
  if (!batch) return nb::none();
  nb::dict arrays;
  for (const auto& [name, values] : *batch) {
    const auto* texts = std::get_if<jobs::BatchTexts>(&values);
    arrays[nb::cast(name)] =
        texts != nullptr ? cells_of(*texts) : nb::cast(api::published(std::get<0>(values)));
  }
  return arrays;
}

void bind_training(nb::module_& module) {
  nb::class_<api::BatchStream>(module, "BatchStream").def("next", next_arrays);
  module.def("batches", plan_batches);
}

void bind_sources(nb::module_& module) {
  nb::class_<InMemory>(module, "Fens");  // NOLINT(bugprone-unused-raii)
  module.def("fens_from_items",
             [](const nb::iterable& items) { return InMemory{fens_from_items(items)}; });
  module.def("fens_from_arrow", from_arrow);
  module.def("boards_from", [](const InMemory& column, const BoardsOptions& options) {
    if (!column.fens) throw BadArgument("Boards takes no table: give only its column of FENs");
    return with_warnings([&](const api::Caller& caller) {
      std::vector<std::string> fens;
      for (std::size_t row = 0; row < column.fens->size(); ++row)
        fens.emplace_back(column.fens->at(row).value_or(""));
      BoardsOptions telling = options;
      telling.on_warning = caller.on_warning;
      return Boards(std::move(fens), telling);
    });
  });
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
  Py_AtExit(gridmate::api::Background::stop_all);
  python::translate_errors();

  python::bind_sources(module);
  python::bind_counts(module);
  python::bind_batches(module);
  python::bind_jobs(module);
  python::bind_training(module);
  python::bind_boards(module);
  module.def("devices", python::describe_devices);
  module.attr("START") = gridmate::kStartFen;
  module.attr("VERSION") = gridmate::version();
}
