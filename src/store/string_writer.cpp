#include "store/string_writer.h"

#include <algorithm>

namespace perigee {

void Writer<String>::grow(size_t new_size) {
  const size_t old_size = size();
  if (exists() && new_size <= old_size) return;
  if (!exists() || !entry()->is_boxed()) {
    const std::string_view old = get().value_or("");
    if (new_size <= Entry::kLongestInlineString) {
      char padded[Entry::kLongestInlineString];
      std::fill(copy_bytes(padded, old), padded + new_size, '\0');
      return set({padded, new_size});
    }
    install(Entry::make(key(), LongString(old), expiry()));
  }
  edit_entry().as<LongString>().resize(new_size);
  if (journalling()) journal_edit([old_size](Entry& entry) { entry.as<LongString>().resize(old_size); });
}

void Writer<String>::write_at(size_t offset, std::string_view bytes) {
  const size_t old_size = size();
  grow(offset + bytes.size());
  // What lands beyond the old end is undone with the growth.
  const size_t overlap = offset < old_size ? std::min(old_size - offset, bytes.size()) : 0;
  if (overlap != 0) overwrite_string(offset, bytes.substr(0, overlap));
  if (overlap != bytes.size())
    copy_bytes(const_cast<Entry*>(entry())->string_data() + offset + overlap, bytes.substr(overlap));
}

}  // namespace perigee
