#pragma once

#include <functional>
#include <string>

namespace gridmate::jobs {

/// Takes one line for the user. A job prints nothing itself.
using MessageSink = std::function<void(const std::string&)>;

}  // namespace gridmate::jobs
