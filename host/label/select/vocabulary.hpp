#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/label/request.hpp"

namespace gridmate::jobs {

/// All that a column can hold, if that is one of a few words. Empty for any other column.
std::vector<std::string> words_of_column(std::string_view name, const LabelRequest& request);

}  // namespace gridmate::jobs
