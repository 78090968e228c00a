#pragma once

// What the environment says of the program that has started this process: mpirun, mpiexec or srun.

#include <memory>

#include "host/cluster/transport.hpp"

namespace gridmate {

/// Reaches the other ranks, or is null if there are none. Throws if there are some and it cannot.
std::unique_ptr<Transport> connect_ranks();

/// Whether srun has started several tasks, and has given them no way to find each other.
bool is_isolated_task();

/// Open MPI gives each rank a terminal of its own, wherever its output goes in the end.
bool has_false_terminal();

/// Whether an MPI launcher has started this process, even as its only rank.
bool under_mpi();

}  // namespace gridmate
