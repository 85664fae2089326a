#include <filesystem>

#include "engine/text_file.h"
#include "script/compiler.h"
#include "script/lib/openers.h"
#include "script/shebang.h"
#include "script/workbench/testing/test_file.h"

namespace perigee::script {
namespace {

// A C++ exception becomes a Lua error with its text. Lua's own errors are not std::exception, and pass through.
template <int (*kFunction)(lua_State*, TestFile&)>
int primitive(lua_State* lua) {
  try {
    return kFunction(lua, *static_cast<TestFile*>(lua_touserdata(lua, lua_upvalueindex(1))));
  } catch (const std::exception& error) {
    lua_pushstring(lua, error.what());
  }
  return lua_error(lua);
}

// As redis.call gives it to a script.
void push_response(lua_State* lua, const Response& response) {
  using enum Response::Type;
  luaL_checkstack(lua, 3, "reply");
  switch (response.type) {
    case kNull: return lua_pushboolean(lua, 0);
    case kInteger:
    case kBoolean: return lua_pushnumber(lua, static_cast<lua_Number>(response.integer));
    case kString:
    case kDouble: return push(lua, response.text);
    case kStatus:
    case kError: push(lua, response.text); return tag_value(lua, response.is_error() ? "err" : "ok");
    default: lua_createtable(lua, static_cast<int>(response.elements.size()), 0);
  }
  for (int count = 0; const Response& element : response.elements) {
    push_response(lua, element);
    lua_rawseti(lua, -2, ++count);
  }
}

// Gives `send` the strings and numbers of the list at index 1, and returns its reply.
int send_words(lua_State* lua, TestFile& file, FunctionRef<Response(Argv)> send) {
  std::vector<std::string> words(lua_objlen(lua, 1));
  for (int count = 0; std::string & word : words) {
    lua_rawgeti(lua, 1, ++count);
    word = lua_type(lua, -1) == LUA_TNUMBER ? argument_text(lua_tonumber(lua, -1)).view() : to_view(lua, -1);
    lua_pop(lua, 1);
  }
  const Response reply = send(std::vector<std::string_view>(words.begin(), words.end()));
  file.check_deadline(lua);
  push_response(lua, reply);
  return 1;
}

int primitive_call(lua_State* lua, TestFile& file) {
  return send_words(lua, file, [&](Argv argv) { return file.server().call(argv); });
}

Subject& subject_at(lua_State* lua, int index) { return *static_cast<Subject*>(lua_touserdata(lua, index)); }

int primitive_run(lua_State* lua, TestFile& file) {
  const auto function = lua_isstring(lua, 3) != 0 ? std::optional(to_view(lua, 3)) : std::nullopt;
  return send_words(lua, file, [&](Argv words) { return file.server().run(subject_at(lua, 2), function, words); });
}

// The innermost frame that is in a file.
std::optional<lua_Debug> calling_file(lua_State* lua) {
  lua_Debug frame;
  for (int level = 1; lua_getstack(lua, level, &frame) != 0; ++level) {
    if (lua_getinfo(lua, "Sl", &frame) != 0 && *frame.source == '@') return frame;
  }
  return std::nullopt;
}

// From a path that is relative to the calling file, to one that is relative to the working folder.
int primitive_resolve(lua_State* lua, TestFile& file) {
  namespace fs = std::filesystem;
  const auto caller = calling_file(lua);
  const fs::path path = fs::path(caller ? caller->source + 1 : file.path()).parent_path() / check_view(lua, 1);
  const fs::path whole = fs::weakly_canonical(fs::absolute(path));
  const fs::path relative = whole.lexically_proximate(fs::current_path());
  push(lua, (*relative.begin() == ".." ? whole : relative).string());
  return 1;
}

std::string read_file_for_test(const std::string& path) {
  try {
    return read_text_file(path);
  } catch (const std::system_error& error) {
    throw std::runtime_error(concat("cannot read ", path, ": ", error.code().message()));
  }
}

std::string read_lua_file(const std::string& path) {
  std::string text = read_file_for_test(path);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.find('\0') < 2) {
    throw std::runtime_error(path + " is in UTF-16: save it as UTF-8");
  }
  // Lua takes these for line ends, but the server's reading of the first line does not.
  if (without_byte_order_mark(text).starts_with("#!") && text.find('\n') == std::string::npos &&
      text.find('\r') != std::string::npos) {
    throw std::runtime_error(path + " has lines that end in a bare carriage return: save it with LF or CRLF");
  }
  return text;
}

int primitive_read(lua_State* lua, TestFile& /*file*/) {
  push(lua, read_file_for_test(luaL_checkstring(lua, 1)));
  return 1;
}

// The file at a path, or else the test file, as a function.
int primitive_compile(lua_State* lua, TestFile& file) {
  const std::string path = luaL_optstring(lua, 1, file.path().c_str());
  std::string code(without_byte_order_mark(read_lua_file(path)));
  if (code.starts_with("#!")) code.insert(0, "--");
  return compile(lua, code, ("@" + path).c_str()) ? 1 : lua_error(lua);
}

// A subject, from its path or else from a name and a source. The third argument is true for a library.
int primitive_open(lua_State* lua, TestFile& file) {
  const std::string path = luaL_checkstring(lua, 1);
  const bool is_file = lua_isnoneornil(lua, 2);
  Subject& subject = file.server().subject(path, is_file ? read_lua_file(path) : std::string(check_view(lua, 2)));
  if (is_file && file.server().options.measures_coverage && subject.hits.empty()) {
    const auto parse_header = lua_toboolean(lua, 3) != 0 ? parse_library_header : parse_script_header;
    subject.count_lines(lua, parse_header(subject.source).code);
  }
  lua_pushlightuserdata(lua, &subject);
  return 1;
}

int primitive_load_script(lua_State* lua, TestFile& file) {
  file.server().load_script(subject_at(lua, 1));
  return 0;
}

// Returns the names of its functions.
int primitive_load_library(lua_State* lua, TestFile& file) {
  const Library& library = file.server().load_library(subject_at(lua, 1));
  lua_newtable(lua);
  for (int count = 0; const Function& function : library.functions) {
    push(lua, function.name);
    lua_rawseti(lua, -2, ++count);
  }
  return 1;
}

int primitive_messages(lua_State* lua, TestFile& file) {
  Response all{Response::Type::kArray};
  for (const auto& [channel, message] : file.server().record.messages) {
    all.elements.push_back({all.type, {}, 0, {{Response::Type::kString, channel}, {Response::Type::kString, message}}});
  }
  push_response(lua, all);
  return 1;
}

int primitive_print(lua_State* lua, TestFile& file) {
  file.server().record.print(check_view(lua, 1));
  return 0;
}

int primitive_line(lua_State* lua, TestFile& /*file*/) {
  const auto caller = calling_file(lua);
  lua_pushinteger(lua, caller ? caller->currentline : 0);
  return 1;
}

// A test's name, its line, and whether it is skipped.
int primitive_declare(lua_State* lua, TestFile& file) {
  using enum TestResult::Outcome;
  file.declare(
      {std::string(check_view(lua, 1)), luaL_checkint(lua, 2), lua_toboolean(lua, 3) != 0 ? kSkipped : kPassed});
  return 0;
}

int call_upvalue(lua_State* lua) {
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  return lua_gettop(lua);
}

// Wraps a function in one written in C. `return f()` would otherwise lose the frame that tells the file and the line.
int primitive_keep_caller(lua_State* lua) {
  lua_pushcclosure(lua, call_upvalue, 1);
  return 1;
}

}  // namespace

void push_test_primitives(lua_State* lua, TestFile& file) {
  lua_newtable(lua);
  lua_pushlightuserdata(lua, &file);
  lib::add_closures(lua, {{"call", primitive<primitive_call>},
                          {"run", primitive<primitive_run>},
                          {"resolve", primitive<primitive_resolve>},
                          {"read", primitive<primitive_read>},
                          {"compile", primitive<primitive_compile>},
                          {"open", primitive<primitive_open>},
                          {"load_script", primitive<primitive_load_script>},
                          {"load_library", primitive<primitive_load_library>},
                          {"messages", primitive<primitive_messages>},
                          {"print", primitive<primitive_print>},
                          {"line", primitive<primitive_line>},
                          {"keep_caller", primitive_keep_caller},
                          {"declare", primitive<primitive_declare>}});
}

}  // namespace perigee::script
