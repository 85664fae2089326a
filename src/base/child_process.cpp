#include "base/child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <system_error>

#include "base/scoped.h"

namespace perigee {
namespace {

void close_descriptors(unsigned first, unsigned end) {
  if (first >= end || ::close_range(first, end - 1, 0) == 0) return;
  const auto limit = static_cast<unsigned>(std::min<int64_t>(end, ::sysconf(_SC_OPEN_MAX)));
  for (unsigned descriptor = first; descriptor < limit; ++descriptor) ::close(static_cast<int>(descriptor));
}

// Or a closed connection would stay open, and a restarted server would find its port and its folder taken.
void close_descriptors_except(std::vector<int> kept) {
  std::sort(kept.begin(), kept.end());
  unsigned first = STDERR_FILENO + 1;
  for (const int descriptor : kept) {
    close_descriptors(first, static_cast<unsigned>(descriptor));
    first = std::max(first, static_cast<unsigned>(descriptor) + 1);
  }
  close_descriptors(first, UINT_MAX);
}

// The server's handlers would write to descriptors that the child has closed.
void reset_child_signals() {
  for (const int number : {SIGTERM, SIGINT}) std::signal(number, SIG_DFL);
  for (const int number : {SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void run_child(std::vector<int> kept, FunctionRef<int()> work, pid_t parent) noexcept {
  // An orphan must not go on writing in a folder that another server may have taken.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  reset_child_signals();
  close_descriptors_except(std::move(kept));
  ::_exit(work());
}

}  // namespace

pid_t start_child(std::vector<int> kept, FunctionRef<int()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const ScopeExit unblock([&] { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); });

  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) run_child(std::move(kept), work, parent);
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork a child");
  return child;
}

void end_child(pid_t child) {
  ::kill(child, SIGKILL);
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace perigee
