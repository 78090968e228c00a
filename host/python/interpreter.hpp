#pragma once

// The dealings of a job with Python: the GIL, Ctrl-C, warnings and exceptions.

#include <nanobind/nanobind.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/api/library/background.hpp"

namespace gridmate::python {

namespace nb = nanobind;

/// While it lives, this thread does not hold the GIL, whether or not it did before.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_ = nullptr;
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

bool on_main_thread();

/// Runs Python's signal handlers and throws what they raise, if this is the main thread.
void check_signals();

/// Issues a gridmate.DataWarning, and throws it if a filter says so. This needs the GIL.
void warn(const std::string& message);

/// Gives `call(caller)`, made without the GIL, and then issues its warnings.
template <class Call>
auto with_warnings(const Call& call) {
  std::vector<std::string> warnings;
  const api::Caller caller{check_signals,
                           [&](const std::string& message) { warnings.push_back(message); }};
  try {
    auto result = without_gil([&] { return call(caller); });
    std::ranges::for_each(warnings, warn);
    return result;
  } catch (const Error&) {
    std::ranges::for_each(warnings, warn);
    throw;
  }
}

/// Has the main thread run `action` between two bytecodes, and raise what it throws there. Any
/// thread may call this, and need not hold the GIL.
void defer(std::function<void()> action);

/// Makes an Error come out as its class in gridmate._errors.
void translate_errors();

/// The library's Boards, and the Arrays that they and batches give.
void bind_boards(nb::module_& module);

}  // namespace gridmate::python
