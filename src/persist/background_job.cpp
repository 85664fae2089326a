#include "persist/background_job.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/child_process.h"
#include "engine/engine.h"
#include "engine/slow_log.h"

namespace perigee {
namespace {

// The child's report is this, or why it failed.
constexpr std::string_view kJobSucceeded = "+";

int work_and_report(const BackgroundJob::Task& task, const Descriptor& report) {
  const std::string text = BackgroundJob::attempt(task.work).value_or(std::string(kJobSucceeded));
  return ::write(report.get(), text.data(), std::min<size_t>(text.size(), PIPE_BUF)) > 0 ? 0 : 1;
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
  task.descriptors.push_back(report.writer.get());
  const int64_t start_us = monotonic_us();
  const pid_t child = start_child(task.descriptors, [&] { return work_and_report(task, report.writer); });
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
  end_child(child_);
  child_ = 0;
  report_ = Descriptor();
  done_ = nullptr;
}

}  // namespace perigee
