#include "app/process.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "engine/settings.h"

namespace perigee {
namespace {

// systemd's protocol for Type=notify: one datagram to the socket that it names.
void notify_systemd(std::string_view message) {
  const char* const path = std::getenv("NOTIFY_SOCKET");
  if (path == nullptr) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = std::string_view(path).copy(address.sun_path, sizeof(address.sun_path));
  if (address.sun_path[0] == '@') address.sun_path[0] = '\0';
  const int socket = ::socket(AF_UNIX, SOCK_DGRAM, 0);
  ::sendto(socket, message.data(), message.size(), 0, reinterpret_cast<sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + length);
  ::close(socket);
}

// A password there stays out of `ps`, and out of the configuration file.
std::optional<std::string> password_from_environment() {
  const char* const password = std::getenv("PERIGEE_PASSWORD");
  const char* const path = std::getenv("PERIGEE_PASSWORD_FILE");
  if (password != nullptr && path != nullptr)
    throw SettingError("give PERIGEE_PASSWORD or PERIGEE_PASSWORD_FILE, not both");
  if (password != nullptr && *password == '\0')
    throw SettingError("PERIGEE_PASSWORD is empty: give a password, or unset it");
  if (path == nullptr) return password != nullptr ? std::optional<std::string>(password) : std::nullopt;
  std::string line;
  std::ifstream file(path);
  if (!file) throw SettingError(concat("PERIGEE_PASSWORD_FILE: cannot read ", path, ": ", std::strerror(errno)));
  std::getline(file, line);
  const std::string_view text = without_byte_order_mark(line);
  const std::string_view first_line = text.substr(0, text.find('\r'));
  if (first_line.empty() || first_line.find('\0') != std::string_view::npos) {
    throw SettingError(concat("PERIGEE_PASSWORD_FILE: the first line of ", path, " must be a password, in UTF-8"));
  }
  return std::string(first_line);
}

}  // namespace

Process::Process(Instance& instance) : instance_(instance), parent_(::getppid()) {
  Settings& settings = instance.engine().settings();
  settings.add({"daemonize", bind_flag(daemonizes_), "Go into the background, unless supervised.", Setting::kFixed});
  settings.add(
      {"pidfile", bind_text(pid_file_, "path"), "A file that holds the process's id while it runs.", Setting::kFixed});
  settings.add({"supervised", bind_enum(supervisor_, {"no", "upstart", "systemd", "auto"}),
                "Tell systemd when the server is ready. Upstart is not supported.", Setting::kFixed});
  settings.add(
      {"exit-with-parent", bind_flag(exits_with_parent_), "Shut down when the parent process ends.", Setting::kFixed});
}

Process::~Process() {
  if (wrote_pid_file_) ::unlink(pid_file_.c_str());
}

bool Process::is_supervised() const {
  return supervisor_ != Supervisor::kNo && std::getenv("NOTIFY_SOCKET") != nullptr;
}

void Process::raise_file_limit() const {
  constexpr rlim_t kOwnFiles = 32;
  const rlim_t wanted = static_cast<rlim_t>(instance_.most_clients()) + kOwnFiles;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  // As far as it goes, since maxclients can be raised later.
  limit.rlim_cur = limit.rlim_max;
  if (const rlimit higher{wanted, wanted}; limit.rlim_max < wanted && ::setrlimit(RLIMIT_NOFILE, &higher) == 0) return;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max >= wanted) return;
  const rlim_t fitting = std::max(limit.rlim_max, kOwnFiles + 1) - kOwnFiles;
  instance_.engine().settings().find("maxclients")->value.set(concat(fitting));
  instance_.engine().log.warning(concat("maxclients is lowered to ", fitting, ", which is all that ulimit -n allows"));
}

void Process::prepare() {
  if (supervisor_ == Supervisor::kUpstart) throw SettingError("supervised: upstart is not supported");
  if (daemonizes_ && exits_with_parent_) throw SettingError("daemonize and exit-with-parent exclude each other");
  if (const auto password = password_from_environment()) {
    Setting& setting = *instance_.engine().settings().find("requirepass");
    if (setting.given) throw SettingError("there is a password both in requirepass and in the environment: keep one");
    setting.value.set(*password);
  }
  // Standard output then carries the address and nothing else.
  prints_address_ = instance_.chooses_port() || instance_.engine().identity.test_mode;
  if (prints_address_) instance_.engine().log.use_standard_error();
  for (const int signal : {SIGPIPE, SIGHUP, SIGXFSZ}) std::signal(signal, SIG_IGN);
  raise_file_limit();
  if (daemonizes_ && !is_supervised() && ::daemon(1, 0) != 0)
    throw std::system_error(errno, std::generic_category(), "daemonize");
}

void Process::announce() {
  if (!pid_file_.empty()) {
    wrote_pid_file_ = static_cast<bool>(std::ofstream(pid_file_) << ::getpid() << std::endl);
    if (!wrote_pid_file_) instance_.engine().log.warning("Cannot write " + pid_file_);
  }
  if (is_supervised()) notify_systemd("READY=1");
  if (!prints_address_) return;
  std::puts(instance_.url().c_str());
  std::fflush(stdout);
}

void Process::tick() {
  if (!exits_with_parent_ || ::getppid() == parent_) return;
  exits_with_parent_ = false;
  instance_.engine().log.warning("The parent process has ended");
  instance_.engine().shut_down({.force = true});
}

}  // namespace perigee
