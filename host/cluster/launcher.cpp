#include "host/cluster/cluster.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "host/system/module.hpp"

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

}  // namespace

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

bool is_isolated_task() { return this_launch().kind == Launch::Kind::kBareSrun; }

bool has_false_terminal() { return number_in("OMPI_COMM_WORLD_SIZE") > 0; }

bool under_mpi() { return this_launch().kind != Launch::Kind::kNone && !is_isolated_task(); }

}  // namespace gridmate
