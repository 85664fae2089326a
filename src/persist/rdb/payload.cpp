#include "persist/rdb/payload.h"

#include "persist/rdb/crc64.h"
#include "persist/rdb/values.h"

namespace perigee::rdb {
namespace {

Buffer make_payload(Version version, bool compresses, FunctionRef<void(Encoder&)> write_body) {
  Buffer payload;
  BufferSink sink(payload);
  Encoder out(sink, compresses);
  write_body(out);
  out.fixed(static_cast<uint16_t>(version.number));
  out.finish();
  return payload;
}

}  // namespace

std::optional<Payload> Payload::verify(std::string_view bytes) {
  if (bytes.size() < sizeof(uint16_t) + sizeof(uint64_t)) return std::nullopt;
  const size_t summed = bytes.size() - sizeof(uint64_t);
  const size_t body_size = summed - sizeof(uint16_t);
  const Version version{load<uint16_t>(&bytes[body_size])};
  if (!version.is_readable() || crc64(bytes.substr(0, summed)) != load<uint64_t>(&bytes[summed])) return std::nullopt;
  return Payload{bytes.substr(0, body_size), version};
}

OwnedEntry Payload::to_entry(std::string_view key, Expiry expiry, Random& random) const {
  Decoder in(body);
  OwnedEntry entry = read_value(in, {in.fixed<Type>(), version, key, expiry}, random);
  require(in.remaining() == 0, "bytes follow the value");
  return entry;
}

std::vector<std::string> Payload::to_libraries() const {
  std::vector<std::string> sources;
  for (Decoder in(body); in.remaining() != 0;) {
    require(in.fixed<Opcode>() == Opcode::kLibrary, "given type is not a function");
    sources.emplace_back(in.string());
  }
  return sources;
}

Buffer dump_entry(const Entry& entry, bool compresses) {
  const Type type = type_for(entry);
  return make_payload(type == Type::kExpiringHash ? kFieldExpiryVersion : kPortableVersion, compresses,
                      [&](Encoder& out) {
                        out.fixed(type);
                        write_value(out, entry);
                      });
}

Buffer dump_libraries(std::span<const std::string_view> sources, bool compresses) {
  return make_payload(kPortableVersion, compresses, [&](Encoder& out) { write_libraries(out, sources); });
}

}  // namespace perigee::rdb
