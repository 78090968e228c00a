#include <fcntl.h>
#include <malloc.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "host/cli/arguments.hpp"
#include "host/cli/messages.hpp"
#include "host/jobs/cluster/sharing.hpp"
#include "host/system/limits.hpp"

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

ExitStatus run(Invocation invocation, jobs::Cluster& cluster) {
  SharedOptions& shared = invocation.shared;
  if (invocation.job) cluster = jobs::Cluster::join(*invocation.job, print_warning);
  shared.cluster = &cluster;
  shared.backend.warn = print_warning;
  if (shared.backend.has_unused_devices() && cluster.leads())
    print_warning("--devices has no effect, as this --backend uses no GPU");
  const bool chooses_threads = shared.threads == 0;
  jobs::take_share(cluster, shared.backend, shared.threads);
  if (chooses_threads) {
    const int cores =
        shared.threads != 0 ? shared.threads : tbb::this_task_arena::max_concurrency();
    if (system::limits().cores < cores) shared.threads = system::limits().cores;
  }
  if (jobs::has_false_terminal() && !shared.output.to_file() && !shared.output.format)
    shared.output.format = formats::Format::kCsv;
  if (shared.threads == 0) return invocation.run(shared);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, shared.threads);
  return tbb::task_arena(shared.threads).execute([&] { return invocation.run(shared); });
}

ExitStatus run_and_report(int argc, const char* const* argv) {
  jobs::Cluster cluster;
  ExitStatus status = ExitStatus::kCannotBeDone;
  std::string failure;
  try {
    status = run(parse_arguments(argc, argv), cluster);
  } catch (const formats::OutputClosed&) {
    status = ExitStatus::kDone;
  } catch (const jobs::Stopped& stop) {
    status = ExitStatus::kStopped;
    failure = stop.what();
  } catch (const std::bad_alloc&) {
    failure = "out of memory; a lower --memory or fewer --threads may help";
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (cluster.leads() && !failure.empty()) print_error(failure);
  if (!cluster.leave(failure)) {
    print_warning("some ranks no longer answer");
    std::_Exit(static_cast<int>(status));
  }
  return cluster.leads() ? status : ExitStatus::kDone;
}

}  // namespace
}  // namespace gridmate::cli

int main(int argc, char** argv) {
  gridmate::cli::prepare_process();
  return static_cast<int>(gridmate::cli::run_and_report(argc, argv));
}
