#pragma once

// An id names one sequence of changes, and an offset a moment in it: two servers with the same id and offset hold the
// same data. A promoted replica goes on under a new id, and remembers how far the old one still applies.

#include <string>

#include "persist/rdb/snapshot.h"
#include "replication/backlog.h"

namespace perigee::replication {

class History {
 public:
  static constexpr size_t kIdLength = 40;

  History() { forget(); }

  const std::string& id() const { return id_; }
  Offset offset() const { return backlog.end(); }
  // Empty if there was no other.
  const std::string& previous_id() const { return previous_id_; }
  Offset previous_end() const { return previous_end_; }

  // Whether the id and the offset describe the data. A server that has never replicated saves itself that work.
  bool is_recorded() const { return is_recorded_; }
  // Whether the backlog holds all that a server at this moment lacks.
  bool can_continue(std::string_view id, Offset offset) const;

  // The data is as it was at that moment.
  void adopt(std::string id, Offset offset);
  // What follows has another id: a new one, unless a primary has named it.
  void branch(std::string id = new_id());
  // The data no longer follows from any id that others know.
  void forget();

  // What a snapshot must say for its reader to go on with the stream.
  AuxFields describe() const;
  // Adopts the moment at which a snapshot was saved, if it says.
  void adopt(const AuxFields& snapshot);
  static int stream_db_of(const AuxFields& snapshot);

  Backlog backlog;
  // The database that a primary's stream has selected, as of offset().
  int stream_db = 0;

 private:
  static std::string new_id();

  std::string id_;
  std::string previous_id_;
  Offset previous_end_ = 0;
  bool is_recorded_ = false;
};

}  // namespace perigee::replication
