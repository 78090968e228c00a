#pragma once

#include <vector>

#include "host/engine_check/diagnosis.hpp"
#include "host/formats/table.hpp"

namespace gridmate::jobs {

formats::Schema finding_schema();
formats::Table finding_rows(const std::vector<Finding>& findings, const EngineSpec& engine);

}  // namespace gridmate::jobs
