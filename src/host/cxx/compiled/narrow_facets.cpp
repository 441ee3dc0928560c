// The facets for `char` that are no templates, and the helpers of those that are.
#include <climits>
#include <cmath>
#include <limits>
#include <locale>

namespace std {

locale::id ctype<char>::id, codecvt<char, char, mbstate_t>::id;
const ctype_base::mask ctype_base::upper, ctype_base::lower, ctype_base::alpha, ctype_base::digit, ctype_base::xdigit,
    ctype_base::space, ctype_base::print, ctype_base::graph, ctype_base::cntrl, ctype_base::punct, ctype_base::alnum,
    ctype_base::blank;

const ctype_base::mask *ctype<char>::classic_table() noexcept { return *__ctype_b_loc(); }

ctype<char>::ctype(const mask *table, bool owns_table, size_t references)
    : facet(references), _M_c_locale_ctype(), _M_del(table && owns_table), _M_toupper(), _M_tolower(),
      _M_table(table ? table : classic_table()), _M_widen_ok(), _M_widen(), _M_narrow(), _M_narrow_ok() {}

ctype<char>::~ctype() {
  if (_M_del)
    delete[] _M_table;
}

char ctype<char>::do_toupper(char letter) const { return letter >= 'a' && letter <= 'z' ? letter - 32 : letter; }
char ctype<char>::do_tolower(char letter) const { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }

const char *ctype<char>::do_toupper(char *next, const char *end) const {
  for (; next < end; next++)
    *next = ctype::do_toupper(*next);
  return end;
}

const char *ctype<char>::do_tolower(char *next, const char *end) const {
  for (; next < end; next++)
    *next = ctype::do_tolower(*next);
  return end;
}

// Two says that the table is filled, and that it may be more than a copy.
void ctype<char>::_M_widen_init() const {
  for (int code = 0; code <= UCHAR_MAX; code++)
    _M_widen[code] = do_widen(code);
  _M_widen_ok = 2;
}

void ctype<char>::_M_narrow_init() const { _M_narrow_ok = 2; }

using plain_codecvt = codecvt<char, char, mbstate_t>;
plain_codecvt::codecvt(size_t references) : __codecvt_abstract_base(references), _M_c_locale_codecvt() {}
plain_codecvt::~codecvt() {}
int plain_codecvt::do_encoding() const noexcept { return 1; }
int plain_codecvt::do_max_length() const noexcept { return 1; }
bool plain_codecvt::do_always_noconv() const noexcept { return true; }
codecvt_base::result plain_codecvt::do_unshift(state_type &, char *to, char *, char *&next) const { return next = to, noconv; }

int plain_codecvt::do_length(state_type &, const char *from, const char *end, size_t most) const {
  return std::min<size_t>(most, end - from);
}

codecvt_base::result plain_codecvt::do_out(state_type &, const char *from, const char *, const char *&from_next, char *to,
                                           char *, char *&to_next) const {
  return from_next = from, to_next = to, noconv;
}

codecvt_base::result plain_codecvt::do_in(state_type &, const char *from, const char *, const char *&from_next, char *to,
                                          char *, char *&to_next) const {
  return from_next = from, to_next = to, noconv;
}

const char *__num_base::_S_atoms_in = "-+xX0123456789abcdefABCDEF";
const char *__num_base::_S_atoms_out = "-+xX0123456789abcdef0123456789ABCDEF";

// Writes the `printf` format for a stream's flags.
void __num_base::_S_format_float(const ios_base &stream, char *format, char length) noexcept {
  ios_base::fmtflags flags = stream.flags(), field = flags & ios_base::floatfield;
  *format++ = '%';
  if (flags & ios_base::showpos)
    *format++ = '+';
  if (flags & ios_base::showpoint)
    *format++ = '#';
  if (field != ios_base::floatfield)
    *format++ = '.', *format++ = '*';
  if (length)
    *format++ = length;
  const char *letters = field == ios_base::fixed ? "ff" : field == ios_base::scientific ? "eE" : field ? "aA" : "gG";
  *format++ = letters[bool(flags & ios_base::uppercase)];
  *format = 0;
}

template <class Float> static void parse_float(const char *text, Float (*parse)(const char *, char **), Float &value, ios_base::iostate &state) {
  char *end;
  value = parse(text, &end);
  if (end == text || *end)
    value = 0, state = ios_base::failbit;
  else if (isinf(value))
    value = copysign(numeric_limits<Float>::max(), value), state = ios_base::failbit;
}

template <> void __convert_to_v(const char *text, float &value, ios_base::iostate &state, const __c_locale &) noexcept {
  parse_float(text, strtof, value, state);
}

template <> void __convert_to_v(const char *text, double &value, ios_base::iostate &state, const __c_locale &) noexcept {
  parse_float(text, strtod, value, state);
}

template <> void __convert_to_v(const char *text, long double &value, ios_base::iostate &state, const __c_locale &) noexcept {
  parse_float(text, strtold, value, state);
}

// `found` has the sizes of the groups of digits from the left. `wanted` has them from the right, and its last repeats.
bool __verify_grouping(const char *wanted, size_t count, const string &found) noexcept {
  for (size_t from_right = 0; from_right < found.size(); from_right++) {
    char size = found[found.size() - 1 - from_right], limit = wanted[std::min(from_right, count - 1)];
    bool is_leftmost = from_right + 1 == found.size(), is_unbounded = (signed char)limit <= 0 || limit == CHAR_MAX;
    if (is_leftmost ? !is_unbounded && size > limit : size != limit)
      return false;
  }
  return true;
}

// Works out the fields of a date that follow from those which `get_time` has read.
void __time_get_state::_M_finalize_state(tm *date) {
  if (_M_have_uweek || _M_have_wweek)
    unsupported("reading the number of a week");
  if (_M_have_I && _M_is_pm)
    date->tm_hour += 12;
  if (_M_have_century)
    date->tm_year = (_M_want_century ? date->tm_year % 100 : 0) + (_M_century - 19) * 100;
  if (!_M_want_xday)
    return;
  bool by_day_of_year = _M_have_yday && !(_M_have_mon && _M_have_mday);
  tm whole = {.tm_mday = by_day_of_year ? date->tm_yday + 1 : date->tm_mday, .tm_mon = by_day_of_year ? 0 : date->tm_mon,
              .tm_year = date->tm_year};
  timegm(&whole);
  if (by_day_of_year)
    date->tm_mon = whole.tm_mon, date->tm_mday = whole.tm_mday;
  if (!_M_have_wday)
    date->tm_wday = whole.tm_wday;
  if (!_M_have_yday)
    date->tm_yday = whole.tm_year == date->tm_year ? whole.tm_yday : date->tm_mday - 1;
}

} // namespace std
