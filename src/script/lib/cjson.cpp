#include <new>

#include "script/lib/arguments.h"
#include "script/lib/json.h"
#include "script/lib/openers.h"

// The cjson table: its settings, and cjson.new().
namespace perigee::script::lib {
namespace {

// The upvalue of each function of one cjson table.
struct JsonModule {
  bool shared;  // The global one's settings lapse with the run. One from cjson.new() keeps them for its holder.
  uint64_t run_id = 0;
  JsonSettings settings;
};

JsonSettings& current_json_settings(lua_State* lua) {
  auto& module = *static_cast<JsonModule*>(lua_touserdata(lua, lua_upvalueindex(1)));
  const uint64_t run_id = RunGuard::of(lua).run_id();
  if (module.shared && module.run_id != run_id) module = {.shared = true, .run_id = run_id};
  return module.settings;
}

void check_one_argument(lua_State* lua) {
  if (lua_gettop(lua) != 1) raise_bad_argument(lua, 1, "expected 1 argument");
}

int cjson_encode(lua_State* lua) {
  check_one_argument(lua);
  push_json_text(lua, current_json_settings(lua));
  return 1;
}

int cjson_decode(lua_State* lua) {
  check_one_argument(lua);
  push_json_value(lua, check_view(lua, 1), current_json_settings(lua));
  return 1;
}

// A setting function takes an optional new value for each of its settings, and returns them all.
JsonSettings& begin_setting(lua_State* lua, int count) {
  if (lua_gettop(lua) > count) raise_bad_argument(lua, count + 1, "found too many arguments");
  lua_settop(lua, count);
  return current_json_settings(lua);
}

void exchange_integer(lua_State* lua, int argument, int& setting, int least, int most) {
  if (!lua_isnil(lua, argument)) {
    const int value = luaL_checkint(lua, argument);
    if (value < least || value > most) {
      // Redis blames the first argument, whichever is wrong.
      raise_bad_argument(lua, 1, lua_pushfstring(lua, "expected integer between %d and %d", least, most));
    }
    setting = value;
  }
  lua_pushinteger(lua, setting);
}

void exchange_switch(lua_State* lua, int& setting, bool admits_null) {
  const char* const choices[] = {"off", "on", admits_null ? "null" : nullptr, nullptr};
  if (lua_isboolean(lua, 1)) {
    setting = lua_toboolean(lua, 1);
  } else if (!lua_isnil(lua, 1)) {
    setting = luaL_checkoption(lua, 1, nullptr, choices);
  }
  setting == JsonSettings::kAsNull ? lua_pushstring(lua, choices[setting]) : lua_pushboolean(lua, setting);
}

template <int JsonSettings::*kSetting, int kMost>
int cjson_integer_setting(lua_State* lua) {
  exchange_integer(lua, 1, begin_setting(lua, 1).*kSetting, 1, kMost);
  return 1;
}

template <int JsonSettings::*kSetting, bool kAdmitsNull = false>
int cjson_switch_setting(lua_State* lua) {
  exchange_switch(lua, begin_setting(lua, 1).*kSetting, kAdmitsNull);
  return 1;
}

int cjson_encode_sparse_array(lua_State* lua) {
  JsonSettings& settings = begin_setting(lua, 3);
  exchange_switch(lua, settings.convert_sparse_arrays, false);
  exchange_integer(lua, 2, settings.sparse_ratio, 0, INT32_MAX);
  exchange_integer(lua, 3, settings.sparse_safe_length, 0, INT32_MAX);
  return 3;
}

void add_json_module(lua_State* lua, bool shared);

int cjson_new(lua_State* lua) {
  lua_newtable(lua);
  add_json_module(lua, false);
  return 1;
}

void add_json_module(lua_State* lua, bool shared) {
  new (lua_newuserdata(lua, sizeof(JsonModule))) JsonModule{.shared = shared};
  add_closures(lua, {
                        {"encode", cjson_encode},
                        {"decode", cjson_decode},
                        {"decode_array_with_array_mt", cjson_switch_setting<&JsonSettings::mark_arrays>},
                        {"encode_sparse_array", cjson_encode_sparse_array},
                        {"encode_max_depth", cjson_integer_setting<&JsonSettings::encode_max_depth, INT32_MAX>},
                        {"decode_max_depth", cjson_integer_setting<&JsonSettings::decode_max_depth, INT32_MAX>},
                        {"encode_number_precision", cjson_integer_setting<&JsonSettings::number_precision, 14>},
                        {"encode_keep_buffer", cjson_switch_setting<&JsonSettings::keep_buffer>},
                        {"encode_invalid_numbers", cjson_switch_setting<&JsonSettings::encode_invalid_numbers, true>},
                        {"decode_invalid_numbers", cjson_switch_setting<&JsonSettings::decode_invalid_numbers>},
                        {"new", cjson_new},
                    });
  lua_pushlightuserdata(lua, nullptr);
  lua_setfield(lua, -2, "null");
  add_name_and_version(lua, "cjson", "2.1.0");
}

}  // namespace

void add_cjson(lua_State* lua) { add_json_module(lua, true); }

}  // namespace perigee::script::lib
