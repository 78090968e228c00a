// It is compiled again for each commit, so it includes little. session.hpp declares it.

#include <fmt/format.h>

#include <gridmate_build.hpp>

#include "core/error.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/system/module.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::api {
namespace {

std::string describe_modules() {
  std::string text;
  for (const std::string& name : system::built_modules()) {
    text += (text.empty() ? "" : ", ") + name;
    try {
      system::find_module(name);
    } catch (const Error&) {
      text += " (missing)";
    }
  }
  return text.empty() ? "none" : text;
}

}  // namespace

std::string describe_build() {
  return fmt::format("gridmate {}\ncommit:  {}\ngpus:    {}\nvectors: {}\nmodules: {}\n", version(),
                     kBuiltFromCommit, kBuiltForGpus, cpu::vector_target(), describe_modules());
}

}  // namespace gridmate::api
