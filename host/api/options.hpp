// The table of options of each job.
#pragma once

#include "host/api/option_table.hpp"
#include "host/api/session.hpp"

namespace gridmate::api {

OptionTable options_of(jobs::LabelRequest& request);
OptionTable options_of(jobs::PackRequest& request);
OptionTable options_of(jobs::PerftRequest& request);
OptionTable options_of(jobs::MergeRequest& request);
OptionTable options_of(jobs::AuditRequest& request);
OptionTable options_of(jobs::EngineCheckRequest& request);
OptionTable options_of(jobs::bench::BenchRequest& request);
OptionTable options_of(jobs::bench::CompareRequest& request);
OptionTable options_of(jobs::bench::ReportRequest& request);
OptionTable options_of(jobs::bench::ReplayRequest& request);
OptionTable options_of(UciRequest& request);
OptionTable options_of(DevicesRequest& request);

/// Those of the groups kOutput and kResources, which the tables above have too.
OptionTable options_of(formats::OutputOptions& output);
OptionTable options_of(BackendOptions& backend);

}  // namespace gridmate::api
