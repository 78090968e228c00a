#include <fcntl.h>
#include <malloc.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>

#include "host/cli/arguments.hpp"
#include "host/cli/messages.hpp"

namespace gridmate::cli {
namespace {

void prepare_process() {
  // A closed pipe and a file size limit are then errors of write(), which can be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  // No file may take the number of a closed standard stream. Its stand-in refuses all use.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }

#ifdef __GLIBC__
  // Each batch frees buffers that the next needs again. Keep them, or every page faults anew.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

ExitStatus run(const Invocation& invocation) {
  const int threads = invocation.shared.threads;
  if (threads == 0) return invocation.run(invocation.shared);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] { return invocation.run(invocation.shared); });
}

ExitStatus run_and_report(int argc, const char* const* argv) {
  try {
    return run(parse_arguments(argc, argv));
  } catch (const formats::OutputClosed&) {
    return ExitStatus::kDone;
  } catch (const std::bad_alloc&) {
    print_error("out of memory; a lower --memory or fewer --threads may help");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitStatus::kCannotBeDone;
}

}  // namespace
}  // namespace gridmate::cli

int main(int argc, char** argv) {
  gridmate::cli::prepare_process();
  return static_cast<int>(gridmate::cli::run_and_report(argc, argv));
}
