#include <charconv>
#include <cmath>
#include <cstdio>

#include "script/lib/arguments.h"
#include "script/lib/lua_numbers.h"
#include "script/lib/openers.h"

namespace perigee::script::lib {
namespace {

// One conversion of a format, such as %-8.2f.
struct Conversion {
  std::string_view modifiers;  // All between the % and the letter.
  bool left_aligned = false;
  bool zero_padded = false;
  bool has_rare_flag = false;
  size_t width = 0;
  int precision = -1;
  char letter = '\0';
};

class Formatter {
 public:
  explicit Formatter(lua_State* lua) : lua_(lua), out_(lua) {}

  int run() {
    RunGuard& guard = RunGuard::of(lua_);
    const int argument_count = lua_gettop(lua_);
    const std::string_view format = check_view(lua_, 1);
    for (next_ = format.data(); next_ < format.data() + format.size();) {
      guard.poll(lua_);
      const char c = *next_++;
      if (c != '%' || accept('%')) {
        out_.append(c);
      } else {
        if (++argument_ > argument_count) raise_bad_argument(lua_, argument_, "no value");
        convert(read_conversion());
      }
    }
    return out_.push_result();
  }

 private:
  static constexpr int kMostFlags = 5;

  bool accept(char c) {
    if (*next_ != c) return false;
    ++next_;
    return true;
  }

  int read_two_digits() {
    int value = 0;
    for (int i = 0; i < 2 && is_digit(*next_); ++i) value = value * 10 + (*next_++ - '0');
    return value;
  }

  Conversion read_conversion() {
    Conversion conversion;
    const char* const start = next_;
    while (true) {
      if (accept('-')) {
        conversion.left_aligned = true;
      } else if (accept('0')) {
        conversion.zero_padded = true;
      } else if (accept('+') || accept(' ') || accept('#')) {
        conversion.has_rare_flag = true;
      } else {
        break;
      }
      if (next_ - start > kMostFlags) raise(lua_, "invalid format (repeated flags)");
    }
    conversion.width = read_two_digits();
    if (accept('.')) conversion.precision = read_two_digits();
    if (is_digit(*next_)) raise(lua_, "invalid format (width or precision too long)");
    conversion.modifiers = {start, next_};
    conversion.letter = *next_++;
    return conversion;
  }

  void convert(const Conversion& conversion) {
    switch (conversion.letter) {
      case 's': return convert_string(conversion);
      case 'q': return convert_quoted();
      case 'c': return print(conversion, "", cast_to_character(number()));
      case 'd':
      case 'i': return convert_integer(conversion, cast_to_signed(number()));
      case 'o':
      case 'u':
      case 'x':
      case 'X': return convert_integer(conversion, cast_to_unsigned(number()));
      case 'e':
      case 'E':
      case 'f':
      case 'g':
      case 'G': return convert_float(conversion, number());
      default: raise(lua_, "invalid option '%%%c' to 'format'", conversion.letter);
    }
  }

  double number() { return check_number(lua_, argument_); }

  static int cast_to_character(double value) { return std::abs(value) < 0x1p31 ? static_cast<int>(value) : 0; }

  template <typename Integer>
  void convert_integer(const Conversion& conversion, Integer value) {
    const char letter = conversion.letter;
    if (conversion.has_rare_flag || conversion.precision >= 0 || letter == 'o' || letter == 'X') {
      return print(conversion, "l", value);
    }
    char text[kLongestNumber];
    append_number(conversion, {text, std::to_chars(text, std::end(text), value, letter == 'x' ? 16 : 10).ptr});
  }

  void convert_float(const Conversion& conversion, double value) {
    constexpr int kDefaultPrecision = 6;
    const char letter = conversion.letter;
    if (conversion.has_rare_flag || !std::isfinite(value) || (letter != 'f' && letter != 'g')) {
      return print(conversion, "", value);
    }
    const int precision = conversion.precision < 0 ? kDefaultPrecision : conversion.precision;
    char text[kLongestNumber];
    char* const end = letter == 'f' ? write_fixed(text, value, precision) : write_general(text, value, precision);
    append_number(conversion, {text, end});
  }

  void convert_string(const Conversion& conversion) {
    if (conversion.modifiers.empty() && lua_type(lua_, argument_) == LUA_TNUMBER) {
      append_as_text(out_, lua_, argument_);
      return;
    }
    std::string_view text = check_view(lua_, argument_);
    // Lua passes all but long strings through printf, which stops at a zero byte.
    constexpr size_t kLongString = 100;
    if (conversion.precision >= 0) text = text.substr(0, conversion.precision);
    if (text.size() < kLongString) text = text.substr(0, text.find('\0'));
    append_aligned(conversion, text);
  }

  void convert_quoted() {
    const std::string_view text = check_view(lua_, argument_);
    out_.append('"');
    for_each_slice(lua_, text, [&](std::string_view slice) {
      for (const char c : slice) {
        if (c == '\r' || c == '\0') {
          out_.append(c == '\r' ? "\\r" : "\\000");
        } else {
          if (c == '"' || c == '\\' || c == '\n') out_.append('\\');
          out_.append(c);
        }
      }
    });
    out_.append('"');
  }

  void append_aligned(const Conversion& conversion, std::string_view text) {
    if (text.size() >= conversion.width) return out_.append(text);
    if (conversion.left_aligned) out_.append(text);
    out_.append(conversion.width - text.size(), ' ');
    if (!conversion.left_aligned) out_.append(text);
  }

  void append_number(const Conversion& conversion, std::string_view text) {
    if (!conversion.zero_padded || conversion.left_aligned || text.size() >= conversion.width) {
      return append_aligned(conversion, text);
    }
    const size_t sign = text.starts_with('-') ? 1 : 0;
    out_.append(text.substr(0, sign));
    out_.append(conversion.width - text.size(), '0');
    out_.append(text.substr(sign));
  }

  // The conversions that scripts seldom use are left to the C library.
  template <typename Value>
  void print(const Conversion& conversion, std::string_view length_modifier, Value value) {
    char format[sizeof("%-+ #099.99lx")] = "%";
    *copy_bytes(copy_bytes(format + 1, conversion.modifiers), length_modifier) = conversion.letter;
    char text[kLongestNumber];
    std::snprintf(text, sizeof(text), format, value);
    out_.append(text);
  }

  lua_State* lua_;
  const char* next_ = nullptr;
  int argument_ = 1;
  Scratch out_;
};

int string_format(lua_State* lua) { return Formatter(lua).run(); }

}  // namespace

void add_string_format(lua_State* lua) { add_functions(lua, {{"format", string_format}}); }

}  // namespace perigee::script::lib
