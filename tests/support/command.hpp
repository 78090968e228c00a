#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace gridmate::test {

struct CommandSetup {
  std::string input;                     ///< standard input
  std::vector<std::string> environment;  ///< NAME=value, on top of the tests' own
  std::function<void(pid_t)> meanwhile;  ///< called once the program has started
};

struct CommandResult {
  int status = 0;  ///< 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

/// For CommandSetup::meanwhile. Returns false if the program ends before `condition` holds.
bool wait_until(pid_t program, const std::function<bool()>& condition);

/// The path of a program that was built beside the tests.
std::string built_program(const std::string& name = "gridmate");

/// Runs the program `words[0]`, without a shell. Throws if a sanitizer reports on it.
CommandResult run_program(const std::vector<std::string>& words, const CommandSetup& setup = {});

CommandResult run_gridmate(std::vector<std::string> arguments, const CommandSetup& setup = {});

/// The standard output of a run. Throws unless its status is 0.
std::string output_of(const CommandResult& result);

/// Says that a test is skipped, or throws under GRIDMATE_REQUIRE_TOOLS=1.
void skip_without(const std::string& tool);

/// Whether there is an mpirun and gridmate was built for it. If not, this says that the test is
/// skipped, or throws under GRIDMATE_REQUIRE_MPI=1.
bool has_mpi();

/// The words that start gridmate under a real mpirun on this machine.
std::vector<std::string> on_ranks(int ranks, const std::vector<std::string>& arguments);

CommandResult run_on_ranks(int ranks, const std::vector<std::string>& arguments,
                           const CommandSetup& setup = {});

}  // namespace gridmate::test
