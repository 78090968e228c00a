#include "host/perft/audit/recounter.hpp"

#include "host/perft/job_size.hpp"
#include "host/perft/tasks/worker.hpp"

namespace gridmate::jobs {

void Recounter::count(const Split& split, Ledger& ledger, std::vector<Tally> doubted) {
  if (ledger.first_uncounted() == split.size()) return;
  ledger_ = &ledger;
  if (!schedule_) {
    const bool large = worth_a_gpu(workload_of_nodes(ledger.total_work() - ledger.counted_work()),
                                   request_.backend);
    std::vector<Device> devices = choose_devices(request_.backend, context_, large);
    if (!devices[0].gpu) devices[0].memory -= 2 * context_.memory / kListShareIsOneIn;
    // An audit changes nothing, so it voids nothing.
    const auto ignore = [](const std::string& /*device*/) {};
    schedule_.emplace(
        crew_.emplace(alone_, perft_workers(devices, request_), context_), request_, Pacing{},
        PerftSchedule::Books{[this](Tally tally) { ledger_->enter(std::move(tally)); }, ignore,
                             ignore},
        context_);
  }
  schedule_->count(split, ledger, std::move(doubted));
}

}  // namespace gridmate::jobs
