#include "host/python/interpreter.hpp"

#include <unistd.h>

#include <deque>
#include <mutex>

#include "host/system/unicode.hpp"

namespace gridmate::python {
namespace {

nb::object error_class(const char* name) {
  return nb::module_::import_("gridmate._errors").attr(name);
}

void raise(const char* name, const Error& error) {
  PyErr_SetString(error_class(name).ptr(), system::printable(error.what()).c_str());
}

/// Python has room for only a few pending calls, so one of them serves all that is deferred.
struct Deferred {
  std::mutex mutex;
  std::deque<std::function<void()>> actions;
  bool announced = false;
};

Deferred& deferred() {
  static auto* const instance = new Deferred;  // what is left at exit must not touch Python
  return *instance;
}

int run_one_deferred(void* /*unused*/);

void announce(Deferred& queue) {
  if (queue.announced || queue.actions.empty() || Py_IsInitialized() == 0) return;
  queue.announced = Py_AddPendingCall(run_one_deferred, nullptr) == 0;
}

int run_one_deferred(void* /*unused*/) {
  std::function<void()> action;
  {
    Deferred& queue = deferred();
    const std::scoped_lock lock(queue.mutex);
    action = std::move(queue.actions.front());
    queue.actions.pop_front();
    queue.announced = false;
    announce(queue);
  }
  try {
    action();
    return 0;
  } catch (nb::python_error& error) {
    error.restore();
    return -1;
  }
}

}  // namespace

bool on_main_thread() { return gettid() == getpid(); }

WithoutGil::WithoutGil() {
  const PyThreadState* holder = _PyThreadState_UncheckedGet();
  if (holder != nullptr && holder == PyGILState_GetThisThreadState()) state_ = PyEval_SaveThread();
}

/// Once Python is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack,
/// which aborts the process in C++. Such a thread waits for the exit instead.
WithoutGil::~WithoutGil() {
  try {
    if (state_ != nullptr) PyEval_RestoreThread(state_);
  } catch (...) {
    while (true) pause();
  }
}

void check_signals() {
  if (!on_main_thread()) return;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void warn(const std::string& message) {
  nb::module_::import_("gridmate._errors").attr("warn")(system::printable(message).c_str());
}

void defer(std::function<void()> action) {
  Deferred& queue = deferred();
  const std::scoped_lock lock(queue.mutex);
  queue.actions.push_back(std::move(action));
  announce(queue);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& failure, void* /*unused*/) {
    try {
      std::rethrow_exception(failure);
    } catch (const BadArgument& error) {
      raise("BadArgument", error);
    } catch (const CheckFailed& error) {
      raise("CheckFailed", error);
    } catch (const Error& error) {
      raise("Error", error);
    }
  });
}

}  // namespace gridmate::python
