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

/// Runs `work` without the GIL, whether or not this thread holds it.
void run_without_gil(const std::function<void()>& work);

template <class Work>
auto without_gil(const Work& work) {
  std::optional<decltype(work())> result;
  run_without_gil([&] { result.emplace(work()); });
  return std::move(result).value();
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
