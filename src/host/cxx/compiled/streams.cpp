// The streams for one type of character.
#include <complex>
#include <ext/stdio_sync_filebuf.h>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace std {

using character = CHARACTER;
using traits = char_traits<character>;
using text = basic_string<character>;
using buffer = basic_streambuf<character>;
using input = basic_istream<character>;
using output = basic_ostream<character>;

// The headers set these apart from their templates, and leave them to the library.

// Runs `take`, which gives what to add to the state, as an operation on the stream.
template <class Take> static input &extract(input &stream, bool keeps_space, ios_base::iostate if_not_ready, Take take) {
  ios_base::iostate state = if_not_ready;
  if (input::sentry is_ready{stream, keeps_space}) {
    try {
      state = take(*stream.rdbuf());
    } catch (...) {
      stream._M_setstate(ios_base::badbit);
    }
  }
  if (state)
    stream.setstate(state);
  return stream;
}

static ios_base::iostate state_of(bool is_at_end, bool has_failed) {
  return (is_at_end ? ios_base::eofbit : ios_base::goodbit) | (has_failed ? ios_base::failbit : ios_base::goodbit);
}

// Gives `keep` up to `most` characters, stopping before one of which `stops` holds. Gives the next one.
template <class Stops, class Keep> static traits::int_type scan(buffer &source, streamsize most, Stops stops, Keep keep) {
  traits::int_type next = source.sgetc();
  for (; most > 0 && next != traits::eof() && !stops(traits::to_char_type(next)); most--)
    keep(traits::to_char_type(next)), next = source.snextc();
  return next;
}

template <> input &input::getline(character *line, streamsize room, character delimiter) {
  _M_gcount = 0;
  if (room > 0)
    *line = 0;
  return extract(*this, true, failbit, [&](buffer &source) {
    auto keep = [&](character next) { line[_M_gcount++] = next, line[_M_gcount] = 0; };
    int_type next = scan(source, room - 1, [&](character next) { return next == delimiter; }, keep);
    if (next != traits::to_int_type(delimiter))
      return state_of(next == traits::eof(), next != traits::eof() || !_M_gcount);
    return source.sbumpc(), _M_gcount++, goodbit;
  });
}

template <> input &input::ignore(streamsize most, int_type delimiter) {
  _M_gcount = 0;
  return extract(*this, true, goodbit, [&](buffer &source) {
    while (_M_gcount < most) {
      int_type taken = source.sbumpc();
      _M_gcount += taken != traits::eof();
      if (taken == traits::eof() || taken == delimiter)
        return state_of(taken == traits::eof(), false);
    }
    return goodbit;
  });
}

template <> input &input::ignore(streamsize most) { return ignore(most, traits::eof()); }

template <> input &getline(input &stream, text &line, character delimiter) {
  return extract(stream, true, ios_base::failbit, [&](buffer &source) {
    line.clear();
    auto ends_line = [&](character next) { return next == delimiter; };
    if (scan(source, line.max_size(), ends_line, [&](character next) { line += next; }) == traits::eof())
      return state_of(true, line.empty());
    return source.sbumpc(), ios_base::goodbit;
  });
}

template <> streamsize __copy_streambufs_eof(buffer *source, buffer *target, bool &is_at_end) {
  streamsize count = 0;
  auto is_refused = [&](character next) { return target->sputc(next) == traits::eof(); };
  is_at_end = scan(*source, text().max_size(), is_refused, [&](character) { count++; }) == traits::eof();
  return count;
}

#ifndef WIDE
// The width of the stream and `room` both bound the word. `reserved` of that is kept for a terminator.
template <class Start, class Keep> static input &extract_word(input &stream, streamsize room, int reserved, Start start, Keep keep) {
  return extract(stream, false, ios_base::failbit, [&](buffer &source) {
    streamsize width = stream.width(0), most = (width > 0 && width < room ? width : room) - reserved, count = 0;
    const ctype<char> &classes = use_facet<ctype<char>>(stream.getloc());
    start();
    auto is_space = [&](char next) { return classes.is(ctype_base::space, next); };
    bool is_at_end = scan(source, most, is_space, [&](char next) { keep(next), count++; }) == traits::eof();
    return state_of(is_at_end && count < most, !count);
  });
}

template <> input &operator>>(input &stream, text &word) {
  return extract_word(stream, word.max_size(), 0, [&] { word.clear(); }, [&](char next) { word += next; });
}

void __istream_extract(input &stream, char *word, streamsize room) {
  extract_word(stream, room, 1, [&] { *word = 0; }, [&](char next) { *word++ = next, *word = 0; });
}

#endif

template class basic_streambuf<character>;
template class basic_ios<character>;
template class basic_istream<character>;
template class basic_ostream<character>;
template class basic_iostream<character>;
template class basic_stringbuf<character>;
template class basic_istringstream<character>;
template class basic_ostringstream<character>;
template class basic_stringstream<character>;
template class basic_filebuf<character>;
template class basic_ifstream<character>;
template class basic_ofstream<character>;
template class basic_fstream<character>;

// Before C++20, `str() const` had another name.
#define OLD_STR(length, type)                                                                                          \
  text old_str(const type<character> &) asm("_ZNKSt7__cxx11" #length #type "I" CODE "St11char_traitsI" CODE "ESaI" CODE "EE3strEv"); \
  text old_str(const type<character> &own) { return own.str(); }
OLD_STR(15, basic_stringbuf) OLD_STR(19, basic_istringstream) OLD_STR(19, basic_ostringstream) OLD_STR(18, basic_stringstream)

template streamsize __copy_streambufs(buffer *, buffer *);
template output &__ostream_insert(output &, const character *, streamsize);
template output &endl(output &);
template output &ends(output &);
template output &flush(output &);
template output &operator<<(output &, char);
template output &operator<<(output &, const char *);
template output &operator<<(output &, const text &);
template input &ws(input &);
template input &operator>>(input &, character &);
template input &getline(input &, text &);
#ifdef WIDE
template output &operator<<(output &, wchar_t);
template output &operator<<(output &, const wchar_t *);
template input &operator>>(input &, text &);
template void __istream_extract(input &, wchar_t *, streamsize);
#else
template output &operator<<(output &, signed char);
template output &operator<<(output &, unsigned char);
template output &operator<<(output &, const signed char *);
template output &operator<<(output &, const unsigned char *);
template input &operator>>(input &, signed char &);
template input &operator>>(input &, unsigned char &);
#endif

#define NUMBER(type)                                                                                                   \
  template output &output::_M_insert(type);                                                                            \
  template input &input::_M_extract(type &);
NUMBER(bool) NUMBER(long) NUMBER(unsigned long) NUMBER(long long) NUMBER(unsigned long long) NUMBER(double) NUMBER(long double)
template output &output::_M_insert(const void *);
template input &input::_M_extract(void *&);
template input &input::_M_extract(unsigned short &);
template input &input::_M_extract(unsigned &);
template input &input::_M_extract(float &);

#define COMPLEX(type)                                                                                                  \
  template output &operator<<(output &, const complex<type> &);                                                        \
  template input &operator>>(input &, complex<type> &);
COMPLEX(float) COMPLEX(double) COMPLEX(long double)

#define MANIPULATOR(type)                                                                                              \
  template output &operator<<(output &, type);                                                                         \
  template input &operator>>(input &, type);
MANIPULATOR(_Setfill<character>) MANIPULATOR(_Setiosflags) MANIPULATOR(_Resetiosflags)
MANIPULATOR(_Setbase) MANIPULATOR(_Setprecision) MANIPULATOR(_Setw)

} // namespace std

template class __gnu_cxx::stdio_sync_filebuf<CHARACTER>;

// The standard streams are never destroyed, so they start as bytes.
namespace std {
alignas(input) char STREAM(cin)[sizeof(input)];
alignas(output) char STREAM(cout)[sizeof(output)], STREAM(cerr)[sizeof(output)], STREAM(clog)[sizeof(output)];

[[gnu::constructor(PRIORITY)]] static void make_standard_streams() {
  using c_stream = __gnu_cxx::stdio_sync_filebuf<character>;
#ifdef WIDE
  install_wide_facets(*locale::classic()._M_impl);
  install_utf8_facets = install_wide_utf8_facets;
#endif
  output *out = new (STREAM(cout)) output(new c_stream(stdout)), *error = new (STREAM(cerr)) output(new c_stream(stderr));
  new (STREAM(clog)) output(error->rdbuf());
  (new (STREAM(cin)) input(new c_stream(stdin)))->tie(out);
  error->tie(out);
  error->setf(ios_base::unitbuf);
}
} // namespace std
