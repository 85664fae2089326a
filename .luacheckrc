std = "lua51"
max_line_length = 120
read_globals = {"KEYS", "ARGV", "redis", "server", "cjson", "cmsgpack", "struct", "bit"}

-- What `perigee test` gives a test file.
files["**/*_test.lua"] = {
  read_globals = {"test", "describe", "before_each", "expect", "script", "library", "clock", "keyspace", "published",
    "read_file"},
}
