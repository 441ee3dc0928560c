// What all streams share, and the file behind a file stream.
#include <algorithm>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

namespace std {

// The standard streams are made before any constructor of the program, and have nothing to flush.
ios_base::Init::Init() {}
ios_base::Init::~Init() {}

bool ios_base::Init::_S_synced_with_stdio = true;
bool ios_base::sync_with_stdio(bool wanted) {
  bool old = Init::_S_synced_with_stdio;
  Init::_S_synced_with_stdio &= wanted;
  return old;
}

ios_base::ios_base() noexcept
    : _M_precision(), _M_width(), _M_flags(), _M_exception(), _M_streambuf_state(), _M_callbacks(),
      _M_word_size(_S_local_word_size), _M_word(_M_local_word) {}

ios_base::~ios_base() {
  _M_call_callbacks(erase_event);
  _M_dispose_callbacks();
  if (_M_word != _M_local_word)
    delete[] _M_word;
}

void ios_base::_M_init() noexcept { _M_precision = 6, _M_width = 0, _M_flags = skipws | dec, _M_ios_locale = locale(); }

locale ios_base::imbue(const locale &chosen) noexcept {
  locale old = _M_ios_locale;
  _M_ios_locale = chosen;
  _M_call_callbacks(imbue_event);
  return old;
}

// libstdc++ keeps the first four for itself.
int ios_base::xalloc() noexcept {
  static int next = 4;
  return next++;
}

ios_base::_Words &ios_base::_M_grow_words(int index, bool) {
  if (index < 0)
    unsupported("a negative index of `iword` or `pword`");
  _Words *larger = new _Words[index + 1];
  copy_n(_M_word, _M_word_size, larger);
  if (_M_word != _M_local_word)
    delete[] _M_word;
  _M_word = larger, _M_word_size = index + 1;
  return larger[index];
}

void ios_base::register_callback(event_callback callback, int index) {
  _M_callbacks = new _Callback_list(callback, index, _M_callbacks);
}

void ios_base::_M_call_callbacks(event happened) noexcept {
  for (_Callback_list *entry = _M_callbacks; entry; entry = entry->_M_next)
    entry->_M_fn(happened, *this, entry->_M_index);
}

void ios_base::_M_dispose_callbacks() noexcept {
  for (_Callback_list *next; _M_callbacks && _M_callbacks->_M_remove_reference() == 0; _M_callbacks = next)
    next = _M_callbacks->_M_next, delete _M_callbacks;
  _M_callbacks = nullptr;
}

void ios_base::_M_swap(ios_base &other) noexcept {
  swap(_M_precision, other._M_precision), swap(_M_width, other._M_width), swap(_M_flags, other._M_flags);
  swap(_M_exception, other._M_exception), swap(_M_streambuf_state, other._M_streambuf_state);
  swap(_M_callbacks, other._M_callbacks), swap(_M_ios_locale, other._M_ios_locale);
  swap(_M_local_word, other._M_local_word), swap(_M_word, other._M_word), swap(_M_word_size, other._M_word_size);
  if (_M_word == other._M_local_word)
    _M_word = _M_local_word;
  if (other._M_word == _M_local_word)
    other._M_word = other._M_local_word;
}

// The source keeps its format and its state.
void ios_base::_M_move(ios_base &source) noexcept {
  _M_swap(source);
  source._M_precision = _M_precision, source._M_width = _M_width, source._M_flags = _M_flags;
  source._M_exception = _M_exception, source._M_streambuf_state = _M_streambuf_state, source._M_ios_locale = _M_ios_locale;
}

using file_type = __basic_file<char>;

// That for `fopen`, or null.
static const char *mode_text(ios_base::openmode mode) {
  bool reads = mode & ios_base::in, writes = mode & ios_base::out, truncates = mode & ios_base::trunc;
  if (mode & ios_base::app)
    return truncates ? nullptr : reads ? "a+" : "a";
  if (!writes)
    return reads && !truncates ? "r" : nullptr;
  return !reads ? "w" : truncates ? "w+" : "r+";
}

file_type::__basic_file(__c_lock *) noexcept : _M_cfile(), _M_cfile_created() {}
file_type::~__basic_file() { close(); }
bool file_type::is_open() const noexcept { return _M_cfile; }
int file_type::fd() noexcept { return fileno(_M_cfile); }
__c_file *file_type::file() noexcept { return _M_cfile; }
int file_type::sync() { return fflush(_M_cfile); }
streamsize file_type::xsgetn(char *buffer, streamsize size) { return read(fd(), buffer, size); }
streamsize file_type::xsputn(const char *bytes, streamsize size) { return std::max<streamsize>(write(fd(), bytes, size), 0); }
streamoff file_type::seekoff(streamoff offset, ios_base::seekdir origin) noexcept { return lseek(fd(), offset, origin); }

streamsize file_type::xsputn_2(const char *first, streamsize first_size, const char *second, streamsize second_size) {
  streamsize written = xsputn(first, first_size);
  return written + xsputn(second, second_size);
}

streamsize file_type::showmanyc() {
  struct stat status;
  return fstat(fd(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size - lseek(fd(), 0, SEEK_CUR) : 0;
}

file_type *file_type::sys_open(__c_file *file, ios_base::openmode) {
  if (is_open() || !file)
    return nullptr;
  _M_cfile = file, _M_cfile_created = false;
  return this;
}

file_type *file_type::sys_open(int descriptor, ios_base::openmode mode) noexcept {
  if (is_open() || !mode_text(mode) || !(_M_cfile = fdopen(descriptor, mode_text(mode))))
    return nullptr;
  _M_cfile_created = true;
  return this;
}

file_type *file_type::open(const char *name, ios_base::openmode mode, int) {
  if (is_open() || !mode_text(mode))
    return nullptr;
  // It is `ios_base::noreplace`, which not every version names.
  string text = string(mode_text(mode)) + (mode & 1 << 6 ? "x" : "");
  _M_cfile = fopen(name, text.c_str()), _M_cfile_created = true;
  return is_open() ? this : nullptr;
}

file_type *file_type::close() {
  bool succeeds = is_open() && !(_M_cfile_created && fclose(_M_cfile));
  _M_cfile = nullptr;
  return succeeds ? this : nullptr;
}

} // namespace std
