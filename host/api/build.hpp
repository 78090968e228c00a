#pragma once

#include <string>

namespace gridmate::api {

/// A line with the version, then one each for the commit, CUDA, the vectors and the modules.
std::string describe_build();

}  // namespace gridmate::api
