// The C stream interface can report only a code and a text. So warnings and Ctrl-C go around the
// consumer: they are deferred until the main thread runs Python code again.

#include "host/python/arrow.hpp"

#include <atomic>
#include <cerrno>

#include "host/api/library/table_stream.hpp"
#include "host/python/interpreter.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::python {
namespace {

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
