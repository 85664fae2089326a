#include "persist/rdb/delay_line.h"
#include "persist/rdb/snapshot.h"
#include "persist/rdb/values.h"
#include "store/store.h"

namespace perigee {
namespace rdb {
namespace {

constexpr size_t kSignatureSize = 9;

// "REDIS0010" or "VALKEY080".
std::optional<Version> parse_signature(std::string_view signature) {
  const size_t digits = signature.find_first_of("0123456789");
  const std::string_view maker = signature.substr(0, digits);
  if (maker != "REDIS" && maker != "VALKEY") return std::nullopt;
  Version version{};
  const char* const end = signature.data() + signature.size();
  if (std::from_chars(signature.data() + maker.size(), end, version.number).ptr != end) return std::nullopt;
  return version;
}

std::string describe_key(std::string_view key) {
  constexpr size_t kLongestShown = 200;
  return concat("key ", quote(key.substr(0, kLongestShown)));
}

class SnapshotReader {
 public:
  SnapshotReader(Store& store, ByteSource& source, ExpiredKeys expired)
      : store_(store), in_(source), expired_(expired) {}

  StagedData read() {
    try {
      read_signature();
      while (read_record()) {
      }
      link_waiting();
      check_sum();
    } catch (const FormatError& error) {
      throw FormatError(
          concat("at offset ", in_.offset(), ", ", reading_value_ ? describe_key(key_) + ": " : "", error.what()));
    }
    data_.size = in_.offset();
    return std::move(data_);
  }

 private:
  // What opcodes have said of the next key.
  struct Prelude {
    Expiry expiry;
    std::optional<uint64_t> idle_seconds;
    std::optional<uint8_t> frequency;
  };

  struct Waiting {
    uint64_t hash;
    OwnedEntry entry;
  };

  void read_signature() {
    const std::string_view signature = in_.raw(kSignatureSize);
    const auto version = parse_signature(signature);
    if (!version) throw FormatError("this is not an RDB file");
    if (!version->is_readable()) throw FormatError(concat("Perigee cannot read version ", signature));
    version_ = *version;
  }

  bool read_record() {
    const auto first = in_.fixed<uint8_t>();
    if (first >= kFirstOpcode) return read_opcode(static_cast<Opcode>(first));
    read_key(static_cast<Type>(first));
    return true;
  }

  bool read_opcode(Opcode opcode) {
    switch (opcode) {
      case Opcode::kEnd: return false;
      case Opcode::kExpiryMs: prelude_.expiry = in_.fixed<int64_t>(); break;
      case Opcode::kExpirySeconds: prelude_.expiry = int64_t{in_.fixed<int32_t>()} * 1000; break;
      case Opcode::kIdleSeconds: prelude_.idle_seconds = in_.length(); break;
      case Opcode::kFrequency: prelude_.frequency = in_.fixed<uint8_t>(); break;
      case Opcode::kSelectDb: select(in_.length()); break;
      case Opcode::kTableSizes: reserve(); break;
      case Opcode::kAux: read_aux(); break;
      case Opcode::kLibrary: data_.libraries.emplace_back(in_.string()); break;
      case Opcode::kSlotSizes:
        for (int i = 0; i < 3; ++i) in_.length();
        break;
      case Opcode::kModuleData: throw FormatError("it holds the data of a module, and Perigee has no modules");
      default: throw FormatError(concat("Perigee does not know opcode ", static_cast<int>(opcode)));
    }
    return true;
  }

  void read_aux() {
    std::string name(in_.string());
    if (name == kScriptField) {
      data_.scripts.emplace_back(in_.string());
    } else {
      data_.aux[std::move(name)] = in_.string();
    }
  }

  void select(uint64_t index) {
    if (index >= static_cast<uint64_t>(store_.database_count())) {
      throw FormatError(concat("it uses database ", index, ", but `databases` is ", store_.database_count()));
    }
    link_waiting();
    auto& keyspace = data_.keyspaces[static_cast<int>(index)];
    if (!keyspace) keyspace = store_.make_keyspace();
    keyspace_ = keyspace.get();
  }

  // The hints together are held to what the input could hold.
  void reserve() {
    constexpr uint64_t kSmallestKey = 3;
    const uint64_t keys = std::min(in_.length(), unreserved_bytes_ / kSmallestKey);
    in_.length();
    unreserved_bytes_ -= keys * kSmallestKey;
    if (keyspace_ != nullptr && keys != 0) keyspace_->reserve(keys);
  }

  void read_key(Type type) {
    if (keyspace_ == nullptr) select(0);
    const Prelude prelude = std::exchange(prelude_, {});
    key_ = in_.string();
    reading_value_ = true;
    OwnedEntry entry = read_value(in_, {type, version_, key_, prelude.expiry}, store_.random);
    reading_value_ = false;
    if (expired_ == ExpiredKeys::kDrop && prelude.expiry && store_.clock.has_passed(*prelude.expiry)) {
      ++data_.expired_keys;
      return;
    }
    restore_access(*entry, prelude);
    const uint64_t hash = keyspace_->hashed(key_).hash;
    keyspace_->table().index().prefetch(hash);
    waiting_.push({hash, std::move(entry)}, [this](Waiting next) { link(std::move(next)); });
  }

  void restore_access(Entry& entry, const Prelude& prelude) const {
    const AccessTracker& access = store_.access;
    access.start(entry);
    if (access.counts_frequency) {
      if (prelude.frequency) access.set_frequency(entry, *prelude.frequency);
    } else if (prelude.idle_seconds) {
      access.set_idle_seconds(entry, static_cast<int64_t>(std::min<uint64_t>(*prelude.idle_seconds, INT32_MAX)));
    }
  }

  void link(Waiting waiting) {
    const Keyspace::Key key{waiting.entry->key(), waiting.hash};
    if (keyspace_->table().find(key) != nullptr) throw FormatError(describe_key(key.bytes) + " has come twice");
    keyspace_->link(key, std::move(waiting.entry));
    ++data_.keys;
  }

  void link_waiting() {
    waiting_.drain([this](Waiting next) { link(std::move(next)); });
  }

  void check_sum() {
    constexpr unsigned kFirstSummedVersion = 5;
    if (version_.number < kFirstSummedVersion) return;
    const uint64_t actual = in_.checksum();
    const auto stated = in_.fixed<uint64_t>();
    // Redis writes zero under `rdbchecksum no`.
    require(stated == actual || stated == 0, "the checksum is wrong");
  }

  Store& store_;
  Decoder in_;
  ExpiredKeys expired_;
  uint64_t unreserved_bytes_ = in_.remaining();
  Version version_{};
  StagedData data_;
  Keyspace* keyspace_ = nullptr;
  Prelude prelude_;
  std::string key_;
  bool reading_value_ = false;
  DelayLine<Waiting> waiting_;
};

}  // namespace
}  // namespace rdb

StagedData read_snapshot(Store& store, ByteSource& source, ExpiredKeys expired) {
  return rdb::SnapshotReader(store, source, expired).read();
}

bool has_snapshot_signature(ByteSource& source) {
  return source.size() >= rdb::kSignatureSize && rdb::parse_signature(rdb::Decoder(source).raw(rdb::kSignatureSize));
}

std::optional<std::string> peek_aux_field(ByteSource& source, std::string_view name) {
  try {
    rdb::Decoder in(source);
    in.raw(rdb::kSignatureSize);
    while (in.fixed<rdb::Opcode>() == rdb::Opcode::kAux) {
      const bool is_wanted = in.string() == name;
      const std::string_view value = in.string();
      if (is_wanted) return std::string(value);
    }
  } catch (const rdb::FormatError&) {
    // Whoever loads it will say what is wrong.
  }
  return std::nullopt;
}

}  // namespace perigee
