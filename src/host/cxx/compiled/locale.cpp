// Locales. Each has the facets of "C", but for those that the program puts in.
#include <algorithm>
#include <clocale>
#include <locale>
#include <typeinfo>

namespace std {

// Its facets are installed along with their definitions.
void install_narrow_facets(locale::_Impl &);
// It is set where there are wide facets, which alone depend on the encoding.
void (*install_utf8_facets)(locale::_Impl &);

locale::_Impl *locale::_S_classic, *locale::_S_global;
_Atomic_word locale::id::_S_refcount;

size_t locale::id::_M_id() const noexcept {
  if (!_M_index)
    _M_index = ++_S_refcount;
  return _M_index - 1;
}

locale::facet::~facet() {}
__c_locale locale::facet::_S_get_c_locale() { return nullptr; }
__c_locale locale::facet::_S_clone_c_locale(__c_locale &) noexcept { return nullptr; }
void locale::facet::_S_destroy_c_locale(__c_locale &) {}
const char *locale::facet::_S_get_c_name() noexcept { return "C"; }
void locale::facet::_S_create_c_locale(__c_locale &, const char *, __c_locale) { unsupported("a facet made by name"); }

// The first name is that of all categories, and a locale with none has null there.
locale::_Impl::_Impl(size_t references) noexcept
    : _M_refcount(references), _M_facets(), _M_facets_size(), _M_caches(), _M_names(new char *[2]()) {}

locale::_Impl::_Impl(const _Impl &other, size_t references) : _Impl(references) {
  _M_facets_size = other._M_facets_size;
  _M_facets = new const facet *[_M_facets_size];
  _M_caches = new const facet *[_M_facets_size]();
  for (size_t index = 0; index < _M_facets_size; index++)
    if ((_M_facets[index] = other._M_facets[index]))
      _M_facets[index]->_M_add_reference();
}

static void replace_facet(const locale::facet *&place, const locale::facet *facet) {
  if (facet)
    facet->_M_add_reference();
  if (place)
    place->_M_remove_reference();
  place = facet;
}

locale::_Impl::~_Impl() noexcept {
  for (size_t index = 0; index < _M_facets_size; index++)
    replace_facet(_M_facets[index], nullptr), replace_facet(_M_caches[index], nullptr);
  delete[] _M_facets;
  delete[] _M_caches;
  delete[] _M_names[0];
  delete[] _M_names;
}

void locale::_Impl::_M_install_facet(const locale::id *id, const facet *added) {
  size_t index = id->_M_id();
  if (!added)
    return;
  if (index >= _M_facets_size) {
    for (const facet ***array : {&_M_facets, &_M_caches}) {
      const facet **larger = new const facet *[index + 16]();
      copy_n(*array, _M_facets_size, larger);
      delete[] *array;
      *array = larger;
    }
    _M_facets_size = index + 16;
  }
  replace_facet(_M_facets[index], added);
  // A cache may depend on any facet.
  for (size_t cache = 0; cache < _M_facets_size; cache++)
    replace_facet(_M_caches[cache], nullptr);
}

void locale::_Impl::_M_install_cache(const facet *cache, size_t index) { replace_facet(_M_caches[index], cache); }

void locale::_Impl::_M_replace_facet(const _Impl *source, const locale::id *id) {
  if (id->_M_id() >= source->_M_facets_size || !source->_M_facets[id->_M_id()])
    throw runtime_error("locale::_Impl::_M_replace_facet");
  _M_install_facet(id, source->_M_facets[id->_M_id()]);
}

static locale::_Impl *named(locale::_Impl *made, const char *name) {
  made->_M_names[0] = strcpy(new char[strlen(name) + 1], name);
  return made;
}

const locale &locale::classic() {
  [[clang::no_destroy]] static const locale only = [] {
    _S_global = _S_classic = named(new _Impl(2), "C");
    install_narrow_facets(*_S_classic);
    return locale(_S_classic);
  }();
  return only;
}

locale::locale(_Impl *own) noexcept : _M_impl(own) {}
locale::locale(const locale &other) noexcept : _M_impl(other._M_impl) { _M_impl->_M_add_reference(); }
locale::locale() noexcept : _M_impl((classic(), _S_global)) { _M_impl->_M_add_reference(); }
locale::~locale() noexcept { _M_impl->_M_remove_reference(); }

// The C library knows which names there are.
locale::locale(const char *name) {
  string current = setlocale(LC_ALL, nullptr);
  const char *known = name ? setlocale(LC_ALL, name) : nullptr;
  if (!known)
    throw runtime_error(name ? "locale::facet::_S_create_c_locale name not valid" : "locale::locale null not valid");
  _M_impl = named(new _Impl(*classic()._M_impl, 1), known);
  if (MB_CUR_MAX > 1 && install_utf8_facets)
    install_utf8_facets(*_M_impl);
  setlocale(LC_ALL, current.c_str());
}

const locale &locale::operator=(const locale &other) noexcept {
  other._M_impl->_M_add_reference();
  _M_impl->_M_remove_reference();
  _M_impl = other._M_impl;
  return *this;
}

string locale::name() const { return _M_impl->_M_names[0] ? _M_impl->_M_names[0] : "*"; }

bool locale::operator==(const locale &other) const noexcept {
  return _M_impl == other._M_impl || (_M_impl->_M_names[0] && name() == other.name());
}

locale locale::global(const locale &chosen) {
  locale old((classic(), _S_global));
  (_S_global = chosen._M_impl)->_M_add_reference();
  if (_S_global->_M_names[0])
    setlocale(LC_ALL, _S_global->_M_names[0]);
  return old;
}

} // namespace std
