// The facets for `wchar_t` that are no templates. The C library has the classes and the encodings.
#include <algorithm>
#include <climits>
#include <locale>

namespace std {

locale::id ctype<wchar_t>::id, codecvt<wchar_t, char, mbstate_t>::id;

static bool is_ascii(wchar_t code) { return code >= 0 && code < 128; }

// A facet of "C" has null for its locale, and one of "C.UTF-8" has anything else.
extern void (*install_utf8_facets)(locale::_Impl &);

static void install_wide_utf8_facets(locale::_Impl &made) {
  auto *classes = new ctype<wchar_t>;
  auto *encoding = new codecvt<wchar_t, char, mbstate_t>;
  classes->_M_c_locale_ctype = encoding->_M_c_locale_codecvt = __c_locale(&install_utf8_facets);
  made._M_init_facet(classes), made._M_init_facet(encoding);
}

// These follow "C.UTF-8", whatever the program's locale is.
extern "C" int __mayhap_utf8_classes(wchar_t);
extern "C" wchar_t __mayhap_utf8_towupper(wchar_t), __mayhap_utf8_towlower(wchar_t);
extern "C" int __mayhap_utf8_encode(char *, wchar_t), __mayhap_utf8_decode(wchar_t *, const char *, size_t);

static ctype_base::mask classes(const ctype<wchar_t> &facet, wchar_t code) {
  return is_ascii(code) || facet._M_c_locale_ctype ? __mayhap_utf8_classes(code) : 0;
}

ctype<wchar_t>::ctype(size_t references) : __ctype_abstract_base(references), _M_c_locale_ctype(), _M_narrow_ok() {}
ctype<wchar_t>::~ctype() {}
bool ctype<wchar_t>::do_is(mask wanted, wchar_t code) const { return classes(*this, code) & wanted; }
wchar_t ctype<wchar_t>::do_toupper(wchar_t code) const { return classes(*this, code) ? __mayhap_utf8_towupper(code) : code; }
wchar_t ctype<wchar_t>::do_tolower(wchar_t code) const { return classes(*this, code) ? __mayhap_utf8_towlower(code) : code; }
wchar_t ctype<wchar_t>::do_widen(char byte) const { return is_ascii(byte) ? byte : WEOF; }
char ctype<wchar_t>::do_narrow(wchar_t code, char fallback) const { return is_ascii(code) ? code : fallback; }

const wchar_t *ctype<wchar_t>::do_is(const wchar_t *start, const wchar_t *end, mask *found) const {
  return transform(start, end, found, [&](wchar_t code) { return classes(*this, code); }), end;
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

using wide_codecvt = codecvt<wchar_t, char, mbstate_t>;
wide_codecvt::codecvt(size_t references) : __codecvt_abstract_base(references), _M_c_locale_codecvt() {}
wide_codecvt::~codecvt() {}
int wide_codecvt::do_encoding() const noexcept { return _M_c_locale_codecvt ? 0 : 1; }
int wide_codecvt::do_max_length() const noexcept { return _M_c_locale_codecvt ? 6 : 1; }
bool wide_codecvt::do_always_noconv() const noexcept { return false; }
codecvt_base::result wide_codecvt::do_unshift(state_type &, char *to, char *, char *&next) const { return next = to, noconv; }

int wide_codecvt::do_length(state_type &state, const char *from, const char *end, size_t most) const {
  const char *next = from;
  for (wchar_t code, *past; most > 0 && next < end; most--)
    wide_codecvt::do_in(state, next, end, next, &code, &code + 1, past);
  return next - from;
}

codecvt_base::result wide_codecvt::do_out(state_type &, const wchar_t *from, const wchar_t *from_end, const wchar_t *&from_next,
                                          char *to, char *to_end, char *&to_next) const {
  for (from_next = from, to_next = to; from_next < from_end; from_next++) {
    char bytes[MB_LEN_MAX];
    int count = is_ascii(*from_next) || _M_c_locale_codecvt ? __mayhap_utf8_encode(bytes, *from_next) : -1;
    if (count < 0 || count > to_end - to_next)
      return count < 0 ? error : partial;
    to_next = copy_n(bytes, count, to_next);
  }
  return ok;
}

codecvt_base::result wide_codecvt::do_in(state_type &, const char *from, const char *from_end, const char *&from_next,
                                         wchar_t *to, wchar_t *to_end, wchar_t *&to_next) const {
  for (from_next = from, to_next = to; from_next < from_end && to_next < to_end; to_next++) {
    int count = is_ascii(*from_next) || _M_c_locale_codecvt ? __mayhap_utf8_decode(to_next, from_next, from_end - from_next) : -1;
    if (count < 0)
      return count == -1 ? error : partial;
    from_next += count;
  }
  return from_next == from_end ? ok : partial;
}

} // namespace std
