#pragma once

// Clients whose command could not finish yet. Nothing of the command is kept but its arguments: when it may succeed it
// is simply run again. Those who wait for a key are served in the order of their arrival.

#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/string_map.h"
#include "engine/context.h"

namespace perigee {

class Blocking {
 public:
  explicit Blocking(Engine& engine) : engine_(engine) {}

  // A session that is already parked keeps its place and its deadline.
  void park(const Context& ctx, const Wait& wait);
  // Forgets the session's command, without a reply.
  void cancel(Session& session);

  // These end the wait from outside: as if its time were up, or with an error.
  void time_out(Session& session);
  void fail(Session& session, std::string_view error);

  // Runs again the commands of all who wait for this reason, in the order of their arrival.
  void retry(Wait::Reason reason);
  std::vector<Session*> waiting_for(Wait::Reason reason) const;
  std::optional<Wait::Reason> reason_of(const Session& session) const;

  void on_key_changed(int db, std::string_view key);
  void on_database_replaced(int db);
  // False if no key was ready.
  bool serve_next_ready_key();

  // On the commands' clock.
  std::optional<int64_t> next_deadline_us() const;
  void time_out_due();

  size_t session_count() const { return parked_.size(); }
  size_t sessions_with_deadline() const { return deadlines_.size(); }
  size_t key_count() const;
  size_t keys_waking_on_delete() const { return keys_with_groups_; }

 private:
  struct Parked;

  // Those who wait for the same thing of a key stand in one line, so that a change passes over the rest at once.
  struct Want {
    ValueType type;
    std::optional<std::string> group;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in the code that the compiler writes.
    auto operator<=>(const Want&) const = default;
  };
  using Line = std::list<Parked*>;
  using Lines = std::map<Want, Line>;

  struct KeyQueue {
    Lines lines;
    size_t group_members = 0;
    bool ready = false;
  };

  struct Place {
    StringMap<KeyQueue>::iterator queue;
    Lines::iterator line;
    Line::iterator position;
  };

  struct Parked {
    Session* session;
    CommandEntry* command;
    OwnedArgv argv;
    Wait::Reason reason;
    Handler on_timeout;
    int db;
    uint64_t arrival;
    std::optional<int64_t> deadline_us;
    std::vector<Place> places;
  };

  void enqueue(Parked& parked, std::string_view key, const Want& want);
  void dequeue(int db, const Place& place);
  void serve_line(Database& db, std::string_view key, const Want& want, Line& line);
  void mark_ready(int db, StringMap<KeyQueue>::value_type& queue);
  // False if it blocked again.
  bool run(Parked& parked, Handler handler);
  void resubmit(Parked& parked);

  Engine& engine_;
  std::map<const Session*, Parked> parked_;
  std::map<int, StringMap<KeyQueue>> queues_;
  std::set<std::pair<int64_t, Session*>> deadlines_;
  // Those who wait for something other than a key, by arrival.
  std::map<uint64_t, Parked*> others_;
  std::deque<std::pair<int, std::string>> ready_;
  uint64_t arrivals_ = 0;
  size_t keys_with_groups_ = 0;
};

}  // namespace perigee
