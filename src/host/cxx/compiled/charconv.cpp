// `to_chars` and `from_chars` for floating-point numbers, through the C library.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace std {

static string printed(char conversion, int precision, long double value) {
  const char format[] = {'%', '.', '*', 'L', conversion, 0};
  string text(snprintf(nullptr, 0, format, precision, value), 0);
  snprintf(text.data(), text.size() + 1, format, precision, value);
  return text;
}

static float parsed(const char *text, char **end, float) { return strtof(text, end); }
static double parsed(const char *text, char **end, double) { return strtod(text, end); }
static long double parsed(const char *text, char **end, long double) { return strtold(text, end); }

static char conversion(chars_format format) {
  if (format == chars_format::hex)
    unsupported("hexadecimal floating-point numbers in <charconv>");
  return format == chars_format::fixed ? 'f' : format == chars_format::scientific ? 'e' : 'g';
}

// With the fewest digits that read back as `value`. No format means whichever is shorter.
template <class Float> static string shortest(Float value, chars_format format) {
  int saved = errno, places = 0;
  string scientific = printed('e', 0, value);
  while (isfinite(value) && parsed(scientific.c_str(), nullptr, value) != value)
    scientific = printed('e', ++places, value);
  errno = saved;
  if (!isfinite(value) || conversion(format) == 'e')
    return scientific;
  int exponent = atoi(&scientific[scientific.find('e') + 1]);
  string fixed = printed('f', std::max(places - exponent, 0), value);
  bool is_fixed = format == chars_format::general ? exponent >= -4 && exponent < 6 : fixed.size() <= scientific.size();
  return is_fixed || format == chars_format::fixed ? fixed : scientific;
}

static to_chars_result put(char *start, char *end, const string &text) {
  if (text.size() > size_t(end - start))
    return {end, errc::value_too_large};
  return {copy(text.begin(), text.end(), start), errc()};
}

template <class Float> static from_chars_result take(const char *start, const char *end, Float &value, chars_format format) {
  char letter = conversion(format);
  auto ends_number = [&](char next) { return !next || !strchr("0123456789+-.infatyINFATY", next) && (letter == 'f' || (next | 32) != 'e'); };
  string text(start, find_if(start, end, ends_number));
  char *rest;
  int saved = exchange(errno, 0);
  Float found = parsed(text.c_str(), &rest, value);
  bool is_out_of_range = exchange(errno, saved) == ERANGE && (isinf(found) || found == 0);
  size_t length = rest - text.c_str();
  bool lacks_exponent = letter == 'e' && isfinite(found) && text.find_first_of("eE") >= length;
  if (!length || text[0] == '+' || lacks_exponent)
    return {start, errc::invalid_argument};
  if (is_out_of_range)
    return {start + length, errc::result_out_of_range};
  return value = found, from_chars_result{start + length, errc()};
}

#define CONVERSIONS(Float)                                                                                             \
  to_chars_result to_chars(char *start, char *end, Float value) noexcept {                                             \
    return put(start, end, shortest(value, chars_format()));                                                           \
  }                                                                                                                    \
  to_chars_result to_chars(char *start, char *end, Float value, chars_format format) noexcept {                        \
    return put(start, end, shortest(value, format));                                                                   \
  }                                                                                                                    \
  to_chars_result to_chars(char *start, char *end, Float value, chars_format format, int precision) noexcept {         \
    return put(start, end, printed(conversion(format), precision, value));                                             \
  }                                                                                                                    \
  from_chars_result from_chars(const char *start, const char *end, Float &value, chars_format format) noexcept {       \
    return take(start, end, value, format);                                                                            \
  }

CONVERSIONS(float)
CONVERSIONS(double)
CONVERSIONS(long double)

} // namespace std
