// The facets of the "C" locale that are templates, for one type of character.
#include <algorithm>
#include <ctime>
#include <cwchar>
#include <locale>

namespace std {

using character = CHARACTER;

template <> void numpunct<character>::_M_initialize_numpunct(__c_locale) {
  _M_data = _M_data ? _M_data : new __numpunct_cache<character>;
  _M_data->_M_grouping = "";
  _M_data->_M_decimal_point = '.';
  _M_data->_M_thousands_sep = ',';
  _M_data->_M_truename = TEXT("true");
  _M_data->_M_falsename = TEXT("false");
}

template <> numpunct<character>::~numpunct() { delete _M_data; }

template <> int collate<character>::_M_compare(const character *left, const character *right) const noexcept {
  return clamp(basic_string_view(left).compare(right), -1, 1);
}

template <> size_t collate<character>::_M_transform(character *to, const character *from, size_t room) const noexcept {
  size_t length = char_traits<character>::length(from);
  copy_n(from, std::min(length + 1, room), to);
  return length;
}

template <> void __timepunct<character>::_M_initialize_timepunct(__c_locale) {
  // In the order of the fields.
  static const character *const texts[] = {
      TEXT("%m/%d/%y"), TEXT("%m/%d/%y"), TEXT("%H:%M:%S"), TEXT("%H:%M:%S"), TEXT("%a %b %e %H:%M:%S %Y"),
      TEXT("%a %b %e %H:%M:%S %Y"), TEXT("AM"), TEXT("PM"), TEXT("%I:%M:%S %p"),
      TEXT("Sunday"), TEXT("Monday"), TEXT("Tuesday"), TEXT("Wednesday"), TEXT("Thursday"), TEXT("Friday"), TEXT("Saturday"),
      TEXT("Sun"), TEXT("Mon"), TEXT("Tue"), TEXT("Wed"), TEXT("Thu"), TEXT("Fri"), TEXT("Sat"),
      TEXT("January"), TEXT("February"), TEXT("March"), TEXT("April"), TEXT("May"), TEXT("June"), TEXT("July"),
      TEXT("August"), TEXT("September"), TEXT("October"), TEXT("November"), TEXT("December"),
      TEXT("Jan"), TEXT("Feb"), TEXT("Mar"), TEXT("Apr"), TEXT("May"), TEXT("Jun"), TEXT("Jul"), TEXT("Aug"), TEXT("Sep"),
      TEXT("Oct"), TEXT("Nov"), TEXT("Dec")};
  _M_data = _M_data ? _M_data : new __timepunct_cache<character>;
  memcpy(&_M_data->_M_date_format, texts, sizeof texts);
}

template <> const character *__timepunct_cache<character>::_S_timezones[14] = {
    TEXT("GMT"), TEXT("HST"), TEXT("AKST"), TEXT("PST"), TEXT("MST"), TEXT("CST"), TEXT("EST"),
    TEXT("AST"), TEXT("NST"), TEXT("CET"),  TEXT("IST"), TEXT("EET"), TEXT("CST"), TEXT("JST")};

template <>
void __timepunct<character>::_M_put(character *text, size_t room, const character *format, const tm *date) const noexcept {
  if (!FORMAT_TIME(text, room, format, date))
    *text = 0;
}

#define FACET(...)                                                                                                     \
  template const __VA_ARGS__ &use_facet<__VA_ARGS__>(const locale &);                                                  \
  template bool has_facet<__VA_ARGS__>(const locale &) noexcept;                                                       \
  LOOK_UP_QUIETLY(__VA_ARGS__)
#if _GLIBCXX_RELEASE >= 13
#define LOOK_UP_QUIETLY(...) template const __VA_ARGS__ *__try_use_facet<__VA_ARGS__>(const locale &) noexcept;
#else
#define LOOK_UP_QUIETLY(...)
#endif

template class numpunct<character>;
template class num_get<character>;
template class num_put<character>;
template class collate<character>;
template class __timepunct<character>;
template class time_get<character>;
template class time_put<character>;
FACET(ctype<character>)
FACET(codecvt<character, char, mbstate_t>)
FACET(numpunct<character>)
FACET(num_get<character>)
FACET(num_put<character>)
FACET(collate<character>)
FACET(__timepunct<character>)
FACET(time_get<character>)
FACET(time_put<character>)

template <class... Facets> static void install(locale::_Impl &classic) { (classic._M_init_facet(new Facets), ...); }

void INSTALL_FACETS(locale::_Impl &classic) {
  install<ctype<character>, codecvt<character, char, mbstate_t>, numpunct<character>, num_get<character>,
          num_put<character>, collate<character>, __timepunct<character>, time_get<character>, time_put<character>>(classic);
}

} // namespace std
