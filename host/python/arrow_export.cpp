#include <atomic>
#include <cerrno>
#include <deque>
#include <vector>

#include "host/api/library/table_stream.hpp"
#include "host/python/arrow.hpp"
#include "host/python/interpreter.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::python {
namespace {

using formats::Column;

/// What a schema or an array points to. A consumer may move a child out and keep it for longer than
/// its parent, so each has its own.
template <class Struct>
struct Storage {
  std::string name;
  std::shared_ptr<const formats::Table> table;
  std::shared_ptr<const formats::ListItems> lists;
  std::vector<const void*> buffers;
  std::deque<Owned<Struct>> children;
  std::vector<Struct*> child_pointers;

  void adopt(Struct child) { child_pointers.push_back(&children.emplace_back(&child)); }
};

template <class Struct>
Struct hand_over(Struct exported, std::unique_ptr<Storage<Struct>> storage) {
  exported.n_children = std::ssize(storage->children);
  exported.children = storage->child_pointers.data();
  exported.private_data = storage.release();
  exported.release = [](Struct* self) {
    delete static_cast<Storage<Struct>*>(self->private_data);
    self->release = nullptr;
  };
  return exported;
}

const char* format_of(Type type) {
  switch (type) {
    case Type::kBool: return "b";
    case Type::kInt: return "l";
    case Type::kUint: return "L";
    case Type::kReal: return "g";
    case Type::kList: return "+l";
    case Type::kText:
    case Type::kCount: break;
  }
  return "u";
}

ArrowSchema export_field(const formats::Field& field) {
  auto storage = std::make_unique<Storage<ArrowSchema>>();
  storage->name = field.name;
  if (field.type == Type::kList) {
    storage->adopt(
        hand_over(ArrowSchema{.format = "s", .name = "item", .flags = ARROW_FLAG_NULLABLE},
                  std::make_unique<Storage<ArrowSchema>>()));
  }
  const ArrowSchema schema{
      .format = format_of(field.type), .name = storage->name.c_str(), .flags = ARROW_FLAG_NULLABLE};
  return hand_over(schema, std::move(storage));
}

ArrowArray export_array(std::size_t length, std::size_t null_count,
                        std::unique_ptr<Storage<ArrowArray>> storage) {
  const ArrowArray array{.length = static_cast<std::int64_t>(length),
                         .null_count = static_cast<std::int64_t>(null_count),
                         .n_buffers = std::ssize(storage->buffers),
                         .buffers = storage->buffers.data()};
  return hand_over(array, std::move(storage));
}

ArrowArray export_column(const Column& column, std::shared_ptr<const formats::Table> table) {
  // Some consumers refuse a null pointer even to no bytes.
  static constexpr std::uint64_t kNothing = 0;
  const auto or_nothing = [](const void* data) { return data != nullptr ? data : &kNothing; };
  auto storage = std::make_unique<Storage<ArrowArray>>();
  storage->table = std::move(table);
  std::vector<const void*>& buffers = storage->buffers;
  buffers.push_back(column.null_count() == 0 ? nullptr : column.validity().data());
  if (column.type() == Type::kList) {
    const auto lists = storage->lists = std::make_shared<formats::ListItems>(column);
    auto items = std::make_unique<Storage<ArrowArray>>();
    items->lists = lists;
    items->buffers = {nullptr, or_nothing(lists->items.data())};
    storage->adopt(export_array(lists->items.size(), 0, std::move(items)));
    buffers.push_back(lists->offsets.data());
    return export_array(column.size(), column.null_count(), std::move(storage));
  }
  if (column.holds_characters()) buffers.push_back(column.offsets().data());
  buffers.push_back(column.type() == Type::kBool ? or_nothing(column.bools().data())
                                                 : or_nothing(column.values().data()));
  return export_array(column.size(), column.null_count(), std::move(storage));
}

// The C stream interface can report only a code and a text. So warnings and Ctrl-C go around the
// consumer: they are deferred until the main thread runs Python code again.

/// What a signal handler has raised: KeyboardInterrupt, as a rule. Python is to see it once.
struct Interruption {
  explicit Interruption(nb::python_error&& raised) : error(std::move(raised)) {}

  nb::python_error error;
  std::atomic<bool> pending = true;
};

void warn_later(const std::string& message) {
  defer([message] { warn(message); });
}

class Stream {
 public:
  explicit Stream(std::shared_ptr<api::RowJob> job) : tables_(std::move(job)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// A consumer such as pyarrow.table() releases a stream that has failed while its own exception
  /// is on the way out. Ctrl-C takes the place of that, so that `except KeyboardInterrupt` sees it.
  ~Stream() {
    if (!is_interrupted() || !on_main_thread() || Py_IsInitialized() == 0) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_Occurred() == nullptr) return;
    interruption_->pending = false;
    PyErr_Clear();
    interruption_->error.restore();
  }

  int get_schema(ArrowSchema& out) {
    return report([&] { out = export_schema(tables_.job().schema()); });
  }

  int get_next(ArrowArray& out) {
    return report([&] {
      std::optional<formats::Table> table = next();
      out =
          table ? export_table(std::make_shared<formats::Table>(std::move(*table))) : ArrowArray{};
    });
  }

  const char* last_error() const { return last_error_.c_str(); }

 private:
  bool is_interrupted() const { return interruption_ && interruption_->pending; }

  /// On Ctrl-C, an empty batch sends a loop in Python back to its bytecode, where the exception is
  /// raised. A loop in native code asks again first, and gets an error, never a false end.
  std::optional<formats::Table> next() {
    if (is_interrupted()) throw Error("interrupted by a signal, such as Ctrl-C");
    try {
      return without_gil([&] { return tables_.next({check_signals, warn_later}); });
    } catch (nb::python_error& raised) {
      interruption_ = std::make_shared<Interruption>(std::move(raised));
      defer([interruption = interruption_] {
        if (interruption->pending.exchange(false)) throw std::move(interruption->error);
      });
      return formats::Table(tables_.job().schema());
    }
  }

  template <class Step>
  int report(const Step& step) {
    try {
      step();
      return 0;
    } catch (const std::bad_alloc&) {
      last_error_ = "out of memory";
      return ENOMEM;
    } catch (const std::exception& error) {
      last_error_ = "gridmate: " + system::printable(error.what());
      return dynamic_cast<const CheckFailed*>(&error) != nullptr ? EINVAL : EIO;
    }
  }

  api::TableStream tables_;
  std::shared_ptr<Interruption> interruption_;
  std::string last_error_;
};

Stream& stream_of(ArrowArrayStream* self) { return *static_cast<Stream*>(self->private_data); }

}  // namespace

ArrowSchema export_schema(const formats::Schema& schema) {
  auto storage = std::make_unique<Storage<ArrowSchema>>();
  for (const formats::Field& field : schema) storage->adopt(export_field(field));
  return hand_over(ArrowSchema{.format = "+s", .name = ""}, std::move(storage));
}

ArrowArray export_table(const std::shared_ptr<const formats::Table>& table) {
  auto storage = std::make_unique<Storage<ArrowArray>>();
  storage->buffers = {nullptr};
  for (const Column& column : table->columns()) storage->adopt(export_column(column, table));
  return export_array(table->row_count(), 0, std::move(storage));
}

ArrowArrayStream export_stream(std::shared_ptr<api::RowJob> job) {
  return {[](ArrowArrayStream* self, ArrowSchema* out) { return stream_of(self).get_schema(*out); },
          [](ArrowArrayStream* self, ArrowArray* out) { return stream_of(self).get_next(*out); },
          [](ArrowArrayStream* self) { return stream_of(self).last_error(); },
          [](ArrowArrayStream* self) {
            delete &stream_of(self);
            self->release = nullptr;
          },
          new Stream(std::move(job))};
}

}  // namespace gridmate::python
