// The facets for `wchar_t` that are no templates. Only the characters of ASCII have classes or an encoding.
#include <algorithm>
#include <locale>

namespace std {

locale::id ctype<wchar_t>::id, codecvt<wchar_t, char, mbstate_t>::id;

static bool is_ascii(wchar_t code) { return code >= 0 && code < 128; }
static ctype_base::mask classes(wchar_t code) { return is_ascii(code) ? ctype<char>::classic_table()[code] : 0; }

ctype<wchar_t>::ctype(size_t references) : __ctype_abstract_base(references), _M_c_locale_ctype(), _M_narrow_ok() {}
ctype<wchar_t>::~ctype() {}
bool ctype<wchar_t>::do_is(mask wanted, wchar_t code) const { return classes(code) & wanted; }
wchar_t ctype<wchar_t>::do_toupper(wchar_t code) const { return classes(code) & lower ? code - 32 : code; }
wchar_t ctype<wchar_t>::do_tolower(wchar_t code) const { return classes(code) & upper ? code + 32 : code; }
wchar_t ctype<wchar_t>::do_widen(char byte) const { return is_ascii(byte) ? byte : WEOF; }
char ctype<wchar_t>::do_narrow(wchar_t code, char fallback) const { return is_ascii(code) ? code : fallback; }

const wchar_t *ctype<wchar_t>::do_is(const wchar_t *start, const wchar_t *end, mask *found) const {
  return transform(start, end, found, classes), end;
}

const wchar_t *ctype<wchar_t>::do_scan_is(mask wanted, const wchar_t *start, const wchar_t *end) const {
  return find_if(start, end, [&](wchar_t code) { return do_is(wanted, code); });
}

const wchar_t *ctype<wchar_t>::do_scan_not(mask wanted, const wchar_t *start, const wchar_t *end) const {
  return find_if_not(start, end, [&](wchar_t code) { return do_is(wanted, code); });
}

const wchar_t *ctype<wchar_t>::do_toupper(wchar_t *start, const wchar_t *end) const {
  return transform<const wchar_t *>(start, end, start, [&](wchar_t code) { return ctype::do_toupper(code); });
}

const wchar_t *ctype<wchar_t>::do_tolower(wchar_t *start, const wchar_t *end) const {
  return transform<const wchar_t *>(start, end, start, [&](wchar_t code) { return ctype::do_tolower(code); });
}

const char *ctype<wchar_t>::do_widen(const char *start, const char *end, wchar_t *to) const {
  return transform(start, end, to, [&](char byte) { return ctype::do_widen(byte); }), end;
}

const wchar_t *ctype<wchar_t>::do_narrow(const wchar_t *start, const wchar_t *end, char fallback, char *to) const {
  return transform(start, end, to, [&](wchar_t code) { return ctype::do_narrow(code, fallback); }), end;
}

template <class From, class To> static codecvt_base::result convert(const From *&from, const From *from_end, To *&to, To *to_end) {
  for (; from < from_end && to < to_end; *to++ = *from++)
    if (!is_ascii(*from))
      unsupported("a character beyond ASCII in a wide file stream");
  return from == from_end ? codecvt_base::ok : codecvt_base::partial;
}

using wide_codecvt = codecvt<wchar_t, char, mbstate_t>;
wide_codecvt::codecvt(size_t references) : __codecvt_abstract_base(references), _M_c_locale_codecvt() {}
wide_codecvt::~codecvt() {}
int wide_codecvt::do_encoding() const noexcept { return 1; }
int wide_codecvt::do_max_length() const noexcept { return 1; }
bool wide_codecvt::do_always_noconv() const noexcept { return false; }
codecvt_base::result wide_codecvt::do_unshift(state_type &, char *to, char *, char *&next) const { return next = to, noconv; }

int wide_codecvt::do_length(state_type &, const char *from, const char *end, size_t most) const {
  return std::min<size_t>(most, end - from);
}

codecvt_base::result wide_codecvt::do_out(state_type &, const wchar_t *from, const wchar_t *from_end, const wchar_t *&from_next,
                                          char *to, char *to_end, char *&to_next) const {
  return convert(from_next = from, from_end, to_next = to, to_end);
}

codecvt_base::result wide_codecvt::do_in(state_type &, const char *from, const char *from_end, const char *&from_next,
                                         wchar_t *to, wchar_t *to_end, wchar_t *&to_next) const {
  return convert(from_next = from, from_end, to_next = to, to_end);
}

} // namespace std
