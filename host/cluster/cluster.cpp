#include "host/cluster/cluster.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "core/error.hpp"
#include "host/system/module.hpp"

namespace gridmate {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Long enough for any rank to drop its task.
constexpr auto kPatienceAtTheEnd = 20s;

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

bool started_by_mpirun() { return number_in("OMPI_COMM_WORLD_SIZE") > 1; }

/// srun without an MPI plugin sets neither PMI variable, and its tasks cannot find each other.
bool started_with_pmi() {
  return number_in("PMI_SIZE") > 1 ||
         (number_in("SLURM_STEP_NUM_TASKS") > 1 && std::getenv("PMIX_RANK") != nullptr);
}

}  // namespace

Cluster::Cluster(std::unique_ptr<Transport> transport)
    : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {}

Cluster Cluster::join(const std::string& job, const JobContext& context) {
  if (number_in("GRIDMATE_NO_MPI") != 0) return {};
  if (!started_by_mpirun() && !started_with_pmi()) {
    if (number_in("SLURM_STEP_NUM_TASKS") > 1 && number_in("SLURM_PROCID") == 0)
      context.warn("each task runs alone: to share one job, start them with `srun --mpi=pmix`");
    return {};
  }
  std::optional<std::filesystem::path> module;
  std::string cause = "this gridmate was built without MPI (libopenmpi-dev)";
  try {
    module = system::find_module("mpi");
  } catch (const Error& missing) {
    cause = missing.what();
  }
  if (!module) {
    if (started_by_mpirun()) throw Error(cause + "; GRIDMATE_NO_MPI=1 lets each rank run alone");
    context.warn("each task runs alone: " + cause);
    return {};
  }
  // On one host, this spares Open MPI a fifth of a second of looking for networks.
  if (started_by_mpirun() &&
      number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == number_in("OMPI_COMM_WORLD_SIZE"))
    setenv("OMPI_MCA_pml", "ob1", /*replace=*/0);
  std::unique_ptr<Transport> transport(reinterpret_cast<decltype(&gridmate_new_mpi_transport)>(
      system::load_module(*module, "gridmate_new_mpi_transport", "MPI"))());
  if (transport->size() == 1)
    context.warn("each task runs alone: this launcher is not that of our MPI");
  const std::vector<Bytes> jobs = transport->gather(job);
  transport->split(static_cast<int>(std::ranges::find(jobs, job) - jobs.begin()));
  return Cluster(std::move(transport));
}

std::vector<Bytes> Cluster::gather(const Bytes& mine) {
  return transport_ ? transport_->gather(mine) : std::vector{mine};
}

void Cluster::send(int rank, int tag, Bytes bytes) {
  transport_->send(rank, tag, std::move(bytes));
}

std::optional<Message> Cluster::receive() {
  std::optional<Message> message = size_ > 1 ? transport_->receive() : std::nullopt;
  if (message && message->tag == kLeft) ++left_;
  return message;
}

bool Cluster::leave(const std::string& error) {
  const int peers = leads() ? size_ - 1 : 1;
  for (int peer = 0; peer < peers; ++peer) send(leads() ? peer + 1 : 0, kLeft, error);
  const Clock::time_point start = Clock::now();
  while (left_ < peers) {
    if (receive()) continue;
    if (leads() && Clock::now() - start > kPatienceAtTheEnd) return false;
    std::this_thread::sleep_for(poll_interval(start));
  }
  transport_.reset();
  return true;
}

bool has_false_terminal() { return number_in("OMPI_COMM_WORLD_SIZE") > 0; }

bool under_mpi() {
  return number_in("GRIDMATE_NO_MPI") == 0 &&
         (number_in("OMPI_COMM_WORLD_SIZE") > 0 || number_in("PMI_SIZE") > 0 ||
          std::getenv("PMIX_RANK") != nullptr);
}

std::chrono::microseconds poll_interval(Clock::time_point last_message) {
  const auto silence = duration_cast<std::chrono::microseconds>(Clock::now() - last_message);
  return std::clamp<std::chrono::microseconds>(silence / 8, 20us, 2ms);
}

}  // namespace gridmate
