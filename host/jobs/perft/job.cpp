#include "host/jobs/perft/job.hpp"

#include <utility>

#include "host/jobs/perft/tree_counter.hpp"

namespace gridmate::jobs {
namespace {

/// About what a CPU counts in the time that a GPU takes to start.
constexpr double kNodesWorthAGpu = 2e9;

/// Rows come out after each part of a batch. A part of this size takes a CPU some seconds.
constexpr double kNodesInAPart = 1e11;

double estimated_work(const PerftCase& item) {
  return item.trees.empty() ? 1 : estimated_nodes(item.depth.value_or(0));
}

double estimated_work(std::span<const PerftCase> cases) {
  double nodes = 0;
  for (const PerftCase& item : cases) nodes += estimated_work(item);
  return nodes;
}

std::span<PerftCase> take_part(std::span<PerftCase>& cases) {
  std::size_t size = 0;
  for (double nodes = 0; size < cases.size() && nodes < kNodesInAPart; ++size)
    nodes += estimated_work(cases[size]);
  return std::exchange(cases, cases.subspan(size)).first(size);
}

std::vector<PerftTree*> trees_of(std::span<PerftCase> cases) {
  std::vector<PerftTree*> trees;
  for (PerftCase& item : cases) {
    for (PerftTree& tree : item.trees) trees.push_back(&tree);
  }
  return trees;
}

void judge(PerftCase& item, PerftSummary& summary, const PerftListener& listener) {
  const Count nodes = item.nodes();
  if (nodes == kOverflow) item.error = "overflow: the count does not fit 128 bits";
  if (item.error.empty()) {
    ++summary.counted;
    summary.nodes = saturating_add(summary.nodes, nodes);
  } else {
    ++summary.errors;
    listener.on_warning(item.place() + ": " + item.error);
  }
  if (!item.expected) return;
  if (nodes == *item.expected) {
    ++summary.matches;
  } else {
    ++summary.mismatches;
    listener.on_mismatch(item.place() + ": depth " + std::to_string(item.depth.value_or(0)) +
                         " has " + (nodes == kOverflow ? "too many" : formats::to_decimal(nodes)) +
                         " nodes, not the " + formats::to_decimal(*item.expected) + " stated");
  }
}

}  // namespace

PerftSummary run_perft_job(RecordSource records, const PerftRequest& request, const PerftRows& rows,
                           const BackendOptions& backend_options, const PerftListener& listener) {
  CaseReader reader(std::move(records), request, listener.on_warning);
  std::vector<PerftCase> batch = reader.next_batch();
  // A full batch is likely to be followed by many more.
  const bool large = estimated_work(batch) * (reader.at_end() ? 1 : 10) >= kNodesWorthAGpu;
  const std::unique_ptr<Backend> backend = open_backend(backend_options, large);
  const std::unique_ptr<PerftEngine> engine = backend->perft_engine();
  std::optional<PerftVerifier> verifier;
  if (request.verify > 0) verifier.emplace(request, listener.on_mismatch);

  PerftSummary summary{.backend = backend->description()};
  for (; !batch.empty(); batch = reader.next_batch()) {
    listener.on_batch(reader.at_end());
    const double total = estimated_work(batch);
    double done = 0;
    for (std::span<PerftCase> left = batch; !left.empty();) {
      const std::span<PerftCase> part = take_part(left);
      const double work = estimated_work(part);
      count_trees(*engine, request, trees_of(part), [&](double share, double nodes) {
        listener.on_progress((done + share * work) / total, nodes);
      });
      done += work;
      for (PerftCase& item : part) judge(item, summary, listener);
      listener.on_rows(rows.tabulate(part));
      if (verifier) verifier->verify(part, *engine);
    }
  }
  summary.idle_records = reader.idle_records();
  if (verifier) summary.verified = verifier->verified();
  return summary;
}

}  // namespace gridmate::jobs
