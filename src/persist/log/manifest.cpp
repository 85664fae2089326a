#include "persist/log/manifest.h"

#include <algorithm>
#include <stdexcept>

#include "base/string_map.h"
#include "base/text.h"

namespace perigee {
namespace {

constexpr std::string_view kOwnComment = "# perigee";
constexpr int64_t kLogFormat = 1;

// A line is pairs of a name and a value, in any order.
class ManifestLine {
 public:
  explicit ManifestLine(std::string_view text) {
    const auto words = split_words(text);
    if (!words || words->size() % 2 != 0) throw std::runtime_error("it is not pairs of words");
    for (size_t i = 0; i < words->size(); i += 2) values_[to_lower((*words)[i])] = (*words)[i + 1];
  }

  bool has(std::string_view name) const { return values_.contains(name); }

  const std::string& text(std::string_view name) const {
    if (!has(name)) throw std::runtime_error(concat("`", name, "` is missing"));
    return values_.find(name)->second;
  }

  int64_t number(std::string_view name) const {
    const auto value = parse_integer(text(name));
    if (!value || *value < 0 || *value > INT64_MAX / 2) throw std::runtime_error(concat("`", name, "` is no count"));
    return *value;
  }

 private:
  StringMap<std::string> values_;
};

void add_manifest_file(Manifest& manifest, const ManifestLine& line) {
  const LogFile file{line.text("file"), line.number("seq")};
  const std::string& type = line.text("type");
  if (file.name.find('/') != std::string::npos) throw std::runtime_error("`file` is a path, not a name");
  if (type == "b") {
    if (manifest.base) throw std::runtime_error("there is a base already");
    manifest.base = file;
  } else if (type == "i") {
    if (file.sequence <= manifest.increment_sequence()) throw std::runtime_error("`seq` does not increase");
    manifest.increments.push_back(file);
  } else if (type != "h") {  // history: superseded, and about to be deleted
    throw std::runtime_error("`type` is not b, i or h");
  }
}

void add_manifest_comment(Manifest& manifest, const ManifestLine& line) {
  manifest.is_ours = true;
  if (line.has("format") && line.number("format") != kLogFormat) throw std::runtime_error("`format` is a later one");
  if (!line.has("snapshot")) return;
  manifest.links.push_back({line.text("snapshot"),
                            {line.number("base"), line.number("incr"), line.number("bytes")},
                            line.text("ahead") == "yes"});
}

std::string manifest_file_line(const LogFile& file, std::string_view type) {
  const std::string quoted = quote(file.name);
  const bool is_plain = quoted.size() == file.name.size() + 2 && file.name.find_first_of(" '") == std::string::npos;
  return concat("file ", is_plain ? file.name : quoted, " seq ", file.sequence, " type ", type, "\n");
}

}  // namespace

Manifest Manifest::parse(std::string_view text) {
  Manifest manifest;
  size_t number = 0;
  for (const std::string_view line : split(without_byte_order_mark(text), '\n')) {
    ++number;
    try {
      if (line.starts_with(kOwnComment)) {
        add_manifest_comment(manifest, ManifestLine(line.substr(kOwnComment.size())));
      } else if (!line.starts_with('#') && line.find_first_not_of(" \t\r") != std::string_view::npos) {
        add_manifest_file(manifest, ManifestLine(line));
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(concat("line ", number, ": ", error.what()));
    }
  }
  return manifest;
}

std::string Manifest::to_text() const {
  std::string text = base ? manifest_file_line(*base, "b") : "";
  for (const LogFile& file : increments) text += manifest_file_line(file, "i");
  text += concat(kOwnComment, " format ", kLogFormat, "\n");
  for (const auto& [id, mark, is_ahead] : links) {
    text += concat(kOwnComment, " snapshot ", quote(id), " base ", mark.base, " incr ", mark.increment, " bytes ",
                   mark.bytes, " ahead ", is_ahead ? "yes" : "no", "\n");
  }
  return text;
}

std::vector<LogFile> Manifest::files() const {
  std::vector<LogFile> all = increments;
  if (base) all.insert(all.begin(), *base);
  return all;
}

std::optional<SnapshotLink> Manifest::link_to(std::string_view id) const {
  const auto found = std::find_if(links.begin(), links.end(), [id](const auto& link) { return link.id == id; });
  return found != links.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace perigee
