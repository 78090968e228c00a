#pragma once

#include "host/cluster/race.hpp"
#include "host/formats/likely_text.hpp"
#include "host/label/request.hpp"

namespace gridmate::jobs {

/// That of the request's input, or of its shard's share.
formats::LikelyText likely_text_of(const LabelRequest& request);

Workload workload_of(const formats::LikelyText& text, const LabelRequest& request);

}  // namespace gridmate::jobs
