#include "engine/engine.h"
#include "engine/script_catalog.h"
#include "persist/rdb/snapshot.h"

namespace perigee {

void install_snapshot(Engine& engine, StagedData data) {
  if (engine.scripts != nullptr) {
    engine.scripts->restore_libraries(data.libraries, ScriptCatalog::Policy::kFlush);
    for (const std::string& source : data.scripts) {
      try {
        engine.scripts->restore_script(source);
      } catch (const CommandError& error) {
        // Its callers get NOSCRIPT, and then this same error.
        engine.log.warning(concat("A cached script was not restored: ", error.text()));
      }
    }
  } else if (!data.libraries.empty()) {
    throw rdb::FormatError("it holds function libraries, and this server runs no scripts");
  }
  Store& store = engine.store;
  for (int index = 0; index < store.database_count(); ++index) {
    Database& db = store.database(index);
    if (const auto staged = data.keyspaces.find(index); staged != data.keyspaces.end()) {
      store.replace(db, std::move(staged->second));
    } else if (db.keyspace().size() != 0) {
      store.flush(db);
    }
  }
}

}  // namespace perigee
