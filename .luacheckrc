std = "lua51"
max_line_length = 120
read_globals = {"KEYS", "ARGV", "redis", "server", "cjson", "cmsgpack", "struct", "bit"}
