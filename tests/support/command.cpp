#include "tests/support/command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "tests/support/scratch.hpp"

namespace gridmate::test {

bool wait_until(pid_t program, const std::function<bool()>& condition) {
  for (siginfo_t ended{}; !condition(); usleep(200)) {
    if (waitid(P_PID, program, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
      return false;
  }
  return true;
}

std::string built_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

CommandResult run_program(const std::vector<std::string>& words, const CommandSetup& setup) {
  std::vector<std::string> line{"env"};
  line.insert(line.end(), setup.environment.begin(), setup.environment.end());
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> argv(line.size() + 1);
  for (std::size_t index = 0; index < line.size(); ++index) argv[index] = line[index].data();

  const ScratchFolder folder;
  const std::string in = folder.write("in", setup.input);
  const std::string out = folder.write("out", "");
  const std::string err = folder.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);

  if (failure == 0 && setup.meanwhile) setup.meanwhile(child);

  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run " + words.front());
  }
  // Many tests do not look at the status, or expect the 1 that a sanitizer would end with.
  const std::string said = read_file(err);
  for (const char* report : {"Sanitizer:", ": runtime error: "}) {
    if (said.find(report) != std::string::npos) throw std::runtime_error(said);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), said};
}

CommandResult run_gridmate(std::vector<std::string> arguments, const CommandSetup& setup) {
  arguments.insert(arguments.begin(), built_program());
  return run_program(arguments, setup);
}

std::string output_of(const CommandResult& result) {
  if (result.status != 0) throw std::runtime_error("the run has failed: " + result.err);
  return result.out;
}

void skip_without(const std::string& tool) {
  if (std::getenv("GRIDMATE_REQUIRE_TOOLS") != nullptr)
    throw std::runtime_error(tool + " is missing");
  std::cout << "test skipped: it needs " << tool << "\n";
}

bool has_mpi() {
  if (std::filesystem::exists(built_program("libgridmate_mpi.so")) &&
      run_program({"mpirun", "--version"}).status == 0) {
    return true;
  }
  if (std::getenv("GRIDMATE_REQUIRE_MPI") != nullptr) throw std::runtime_error("MPI is missing");
  std::cout << "MPI test skipped\n";
  return false;
}

std::vector<std::string> on_ranks(int ranks, const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet",
                                 "-n",     std::to_string(ranks), built_program()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

CommandResult run_on_ranks(int ranks, const std::vector<std::string>& arguments,
                           const CommandSetup& setup) {
  return run_program(on_ranks(ranks, arguments), setup);
}

}  // namespace gridmate::test
