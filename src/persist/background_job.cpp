#include "persist/background_job.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include "base/scoped.h"
#include "engine/engine.h"
#include "engine/slow_log.h"

namespace perigee {
namespace {

// The child's report is this, or why it failed.
constexpr std::string_view kJobSucceeded = "+";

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

[[noreturn]] void run_child(BackgroundJob::Task& task, const Descriptor& report, pid_t server) noexcept {
  // An orphan must not go on writing in a folder that another server may have taken.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != server) ::_exit(1);
  reset_child_signals();
  task.descriptors.push_back(report.get());
  close_descriptors_except(std::move(task.descriptors));
  const std::string text = BackgroundJob::attempt(task.work).value_or(std::string(kJobSucceeded));
  ::_exit(::write(report.get(), text.data(), std::min<size_t>(text.size(), PIPE_BUF)) > 0 ? 0 : 1);
}

BackgroundJob::Outcome read_report(const Descriptor& report, int status) {
  std::string text(PIPE_BUF, '\0');
  const ssize_t size = uninterrupted([&] { return ::read(report.get(), text.data(), text.size()); });
  text.resize(static_cast<size_t>(std::max<ssize_t>(size, 0)));
  if (text == kJobSucceeded) return std::nullopt;
  if (!text.empty()) return text;
  return WIFSIGNALED(status) ? concat("the child was killed by signal ", WTERMSIG(status)) : "the child ended early";
}

}  // namespace

BackgroundJob::Outcome BackgroundJob::attempt(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }
}

bool BackgroundJob::forks() const { return !engine_.identity.embedded; }

void BackgroundJob::start(Task task) {
  const Outcome outcome = forks() ? attempt([&] { fork_for(task); }) : attempt(task.work);
  if (!is_running()) task.done(outcome);
}

void BackgroundJob::fork_for(Task& task) {
  Pipe report = Pipe::open();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const ScopeExit unblock([&] { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); });

  const pid_t server = ::getpid();
  const int64_t start_us = monotonic_us();
  const pid_t child = ::fork();
  if (child == 0) run_child(task, report.writer, server);
  if (child < 0) throw_errno("fork", "a child");
  ++fork_count;
  latest_fork_us = monotonic_us() - start_us;
  engine_.slow_log().record_spike("fork", latest_fork_us);
  child_ = child;
  report_ = std::move(report.reader);
  done_ = std::move(task.done);
}

void BackgroundJob::poll() {
  int status = 0;
  if (!is_running() || ::waitpid(child_, &status, WNOHANG) == 0) return;
  child_ = 0;
  const Outcome outcome = read_report(std::exchange(report_, {}), status);
  std::exchange(done_, nullptr)(outcome);
}

void BackgroundJob::cancel() {
  if (!is_running()) return;
  ::kill(child_, SIGKILL);
  uninterrupted([this] { return ::waitpid(child_, nullptr, 0); });
  child_ = 0;
  report_ = Descriptor();
  done_ = nullptr;
}

}  // namespace perigee
