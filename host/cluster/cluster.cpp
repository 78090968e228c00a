#include "host/cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/error.hpp"
#include "host/cluster/devices.hpp"
#include "host/system/module.hpp"
#include "host/system/signals.hpp"

namespace gridmate {
namespace {

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

struct Launch {
  /// PMI is the protocol of MPICH's mpiexec and of `srun --mpi=pmi2`.
  enum class Kind { kNone, kOpenMpi, kPmi, kPmix, kBareSrun };

  Kind kind = Kind::kNone;
  long ranks = 1;  ///< 0 if the launcher does not say
};

/// Slurm comes last, since it also starts the daemons of mpirun, whose ranks inherit its variables.
Launch this_launch() {
  using enum Launch::Kind;
  if (number_in("GRIDMATE_NO_MPI") != 0) return {};
  if (const long ranks = number_in("OMPI_COMM_WORLD_SIZE")) return {kOpenMpi, ranks};
  if (const long ranks = number_in("PMI_SIZE")) return {kPmi, ranks};
  const long tasks = number_in("SLURM_STEP_NUM_TASKS");
  if (std::getenv("PMIX_RANK") != nullptr) return {kPmix, tasks};
  return tasks > 1 ? Launch{kBareSrun, tasks} : Launch{};
}

std::unique_ptr<Transport> connect(const Launch& launch) {
  if (launch.kind == Launch::Kind::kBareSrun)
    throw Error("srun has given them no way to find each other; add --mpi=pmix or --mpi=pmi2");
  std::optional<std::filesystem::path> module;
  if (launch.kind == Launch::Kind::kPmi) module = system::find_module("mpich");
  if (!module) module = system::find_module("mpi");
  if (!module) throw Error("this gridmate was built without MPI (libopenmpi-dev or libmpich-dev)");

  // On one host, this spares Open MPI a fifth of a second of looking for networks.
  if (launch.ranks > 0 && number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == launch.ranks)
    setenv("OMPI_MCA_pml", "ob1", /*replace=*/0);
  std::unique_ptr<Transport> transport(reinterpret_cast<decltype(&gridmate_new_mpi_transport)>(
      system::load_module(*module, "gridmate_new_mpi_transport", "MPI"))());
  // Under a launcher that it does not know, an MPI makes each process a world of its own.
  if (transport->size() == 1) {
    throw Error("gridmate was built with " + transport->library() +
                ", which does not know this launcher; build it with the launcher's MPI");
  }
  return transport;
}

/// Reaches the other ranks, or is null if there are none. Throws if there are some and it cannot.
std::unique_ptr<Transport> connect_ranks() {
  const Launch launch = this_launch();
  if (launch.ranks == 1) return nullptr;
  try {
    return connect(launch);
  } catch (const Error& error) {
    const bool may_be_the_only_one = launch.ranks == 0 && number_in("PMIX_RANK") == 0;
    if (may_be_the_only_one) return nullptr;
    throw Error(std::string("the ranks cannot share the job: ") + error.what() +
                ". With GRIDMATE_NO_MPI=1 each does all of it alone");
  }
}

/// Whether srun has started several tasks, and has given them no way to find each other.
bool is_isolated_task() { return this_launch().kind == Launch::Kind::kBareSrun; }

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Long enough for any rank to drop its task.
constexpr auto kPatienceAtTheEnd = 20s;

/// A launcher that is told to end a job drops the output that it has not yet passed on.
constexpr auto kTimeToPassOutputOn = 2s;

constexpr int kLooksOfPatience = 100;
constexpr int kLooksAPulse = 10;

/// The tag of a pulse.
constexpr int kPulse = Cluster::kLeft - 1;

}  // namespace

bool has_false_terminal() { return number_in("OMPI_COMM_WORLD_SIZE") > 0; }

bool under_mpi() { return this_launch().kind != Launch::Kind::kNone && !is_isolated_task(); }

void Cluster::join(const JobId& job_id, const JobContext& context) {
  if (job_id.is_shard && is_isolated_task()) return;
  std::jthread reminder;
  if (under_mpi()) {
    reminder = std::jthread([&](const std::stop_token& joined) {
      if (!system::pause(kPatience, joined)) return;
      context.warn(host_name() +
                   " still waits for other ranks to start gridmate; if only some of them do, set "
                   "GRIDMATE_NO_MPI=1");
    });
  }
  std::unique_ptr<Transport> transport = connect_ranks();
  if (!transport) return;

  const auto wait = [start = Clock::now()] { std::this_thread::sleep_for(poll_interval(start)); };
  const std::vector<Bytes> jobs = transport->gather(job_id.job, wait);
  transport->split(static_cast<int>(std::ranges::find(jobs, job_id.job) - jobs.begin()));
  std::vector<std::string> hosts = transport->gather(host_name(), wait);
  join(std::move(transport), std::move(hosts), context);
}

void Cluster::join(std::unique_ptr<Transport> transport, std::vector<std::string> hosts,
                   JobContext context, std::chrono::milliseconds patience) {
  transport_ = std::move(transport);
  hosts_ = std::move(hosts);
  context_ = std::move(context);
  patience_ = patience;
  rank_ = transport_->rank();
  size_ = transport_->size();
  silent_looks_.resize(size_);
  for (int rank = 0; rank < size_; ++rank) {
    if ((rank == 0) != leads()) peers_.push_back(rank);
  }
  watcher_ = std::jthread([this](const std::stop_token& stop) {
    for (std::uint64_t looks = 1; system::pause(patience_ / kLooksOfPatience, stop); ++looks) {
      // One warning is enough, and the last rank is the least likely to share the lead's host.
      if (look(looks % kLooksAPulse == 0) && rank_ == size_ - 1)
        context_.warn(process_name(hosts_[0], 0) + ": " + silence() +
                      "; it leads, so the job waits");
    }
  });
}

/// Returns whether the lead has just fallen silent.
bool Cluster::look(bool pulses) {
  const std::scoped_lock lock(mutex_);
  while (std::optional<Message> message = next_from_transport())
    inbox_.push_back(std::move(*message));
  for (const int rank : peers_) {
    int& looks = silent_looks_[rank];
    looks = std::min(looks + 1, kLooksOfPatience + 1);
    // Pulses for silent ranks would pile up. Those ranks keep sending, so that a mended link shows.
    if (pulses && (!leads() || looks < kLooksOfPatience)) transport_->send(rank, kPulse, {});
  }
  return silent_looks_[0] == kLooksOfPatience;
}

std::optional<Message> Cluster::next_from_transport() {
  while (std::optional<Message> message = transport_->receive()) {
    silent_looks_[message->rank] = 0;
    if (message->tag != kPulse) return message;
  }
  return std::nullopt;
}

std::vector<Bytes> Cluster::gather(const Bytes& mine) {
  if (size_ == 1) return {mine};
  std::unique_lock lock(mutex_);
  return transport_->gather(mine, [&, start = Clock::now()] {
    lock.unlock();
    if (leads()) require_all();
    std::this_thread::sleep_for(poll_interval(start));
    lock.lock();
  });
}

void Cluster::send(int rank, int tag, Bytes bytes) {
  const std::scoped_lock lock(mutex_);
  transport_->send(rank, tag, std::move(bytes));
}

std::optional<Message> Cluster::receive() {
  if (size_ == 1) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  std::optional<Message> message =
      inbox_.empty() ? next_from_transport() : std::move(inbox_.front());
  if (!inbox_.empty()) inbox_.pop_front();
  if (message && message->tag == kLeft) left_.insert(message->rank);
  return message;
}

bool Cluster::is_silent(int rank) const {
  const std::scoped_lock lock(mutex_);
  return silent_looks_[rank] >= kLooksOfPatience;
}

std::string Cluster::silence() const {
  return fmt::format("silent for {:g} s", std::chrono::duration<double>(patience_).count());
}

void Cluster::require_all() const {
  for (int rank = 1; rank < size_; ++rank) {
    if (is_silent(rank))
      throw Error(process_name(hosts_[rank], rank) + ": " + silence() + ", before the job began");
  }
}

bool Cluster::leave(const std::string& error) {
  watcher_ = {};  // no further rank is found silent
  std::vector<int> staying = std::exchange(peers_, {});
  for (const int rank : staying) send(rank, kLeft, error);
  for (const Clock::time_point start = Clock::now();;) {
    if (receive()) continue;
    std::erase_if(staying, [&](int rank) { return left_.contains(rank); });
    if (staying.empty()) break;
    std::vector<int> silent;
    std::ranges::copy_if(staying, std::back_inserter(silent),
                         [&](int rank) { return is_silent(rank); });
    if (leads() && (silent == staying || Clock::now() - start > kPatienceAtTheEnd)) {
      for (const int rank : silent.empty() ? staying : silent)
        context_.warn(process_name(hosts_[rank], rank) +
                      " does not answer, so the launcher must end all ranks");
      return false;
    }
    std::this_thread::sleep_for(poll_interval(start));
  }
  transport_.reset();
  return true;
}

void Cluster::abandon(int status) {
  std::this_thread::sleep_for(kTimeToPassOutputOn);
  transport_->abort(status);
}

std::chrono::microseconds poll_interval(Clock::time_point last_message) {
  const auto silence = duration_cast<std::chrono::microseconds>(Clock::now() - last_message);
  return std::clamp<std::chrono::microseconds>(silence / 8, 20us, 2ms);
}

}  // namespace gridmate
