#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "host/cli/commands.hpp"
#include "host/system/output_file.hpp"
#include "host/system/signals.hpp"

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

ExitStatus run_and_report(int argc, const char* const* argv) {
  constexpr const char* kStopped =
      "stopped by a signal; finished work is saved, and the same command resumes";
  const Invocation invocation = parse_arguments(argc, argv);
  Console console(invocation.quiet);
  const std::stop_source stop;
  api::Session session(api::Session::Owner::kCommand, console.context(stop.get_token()));

  std::once_flag told;
  const auto tell = [&](const std::string& failure) {
    if (session.leads() && !failure.empty()) std::call_once(told, print_error, failure);
  };
  // Any other job has nothing to save, so a signal ends it as it would any program.
  std::optional<system::StopOnSignal> signals;
  session.before_resumable = [&] {
    signals.emplace(stop, [&] {
      tell(kStopped);
      std::_Exit(static_cast<int>(ExitStatus::kStopped));
    });
  };

  ExitStatus status = ExitStatus::kCannotBeDone;
  std::string failure;
  try {
    if (invocation.job_id) session.join(*invocation.job_id);
    status = invocation.run(session, console);
    if (status == ExitStatus::kDone && console.has_failed_check())
      status = ExitStatus::kCheckFailed;
  } catch (const system::OutputClosed&) {
    status = ExitStatus::kDone;
  } catch (const Stopped&) {
    status = ExitStatus::kStopped;
    failure = kStopped;
  } catch (const std::bad_alloc&) {
    failure = "out of memory; a lower --memory or fewer --threads may help";
  } catch (const std::exception& error) {
    failure = diagnostic_of(error).text(Spelling::kFlags);
  }
  console.end_progress();
  tell(failure);
  if (!session.leave(failure)) {
    session.abandon(static_cast<int>(status));
    std::_Exit(static_cast<int>(status));
  }
  return session.leads() ? status : ExitStatus::kDone;
}

}  // namespace
}  // namespace gridmate::cli

int main(int argc, char** argv) {
  gridmate::cli::prepare_process();
  return static_cast<int>(gridmate::cli::run_and_report(argc, argv));
}
