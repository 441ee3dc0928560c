// `std::filesystem::path`, as on POSIX. Each change splits the whole text again.
#include <algorithm>
#include <filesystem>
#include <vector>

namespace std::filesystem {

// A list's pointer has the type of its path in its two lowest bits, which are zero where there are several parts.
struct path::_List::_Impl {
  vector<_Cmpt> parts;
};

static vector<path::_Cmpt> *parts_of(const path::_List &list) {
  return list.type() == path::_Type::_Multi && list._M_impl ? &list._M_impl->parts : nullptr;
}

void path::_List::_Impl_deleter::operator()(_Impl *list) const noexcept {
  if (reinterpret_cast<uintptr_t>(list) % 4 == 0)
    delete list;
}

path::_List::_List() { type(_Type::_Filename); }
path::_List::_List(const _List &other) { *this = other; }
void path::_List::type(_Type type) noexcept { _M_impl.reset(type == _Type::_Multi ? new _Impl : reinterpret_cast<_Impl *>(type)); }
void path::_List::clear() { type(type()); }
path::_Cmpt *path::_List::begin() noexcept { return parts_of(*this) ? parts_of(*this)->data() : nullptr; }
path::_Cmpt *path::_List::end() noexcept { return parts_of(*this) ? begin() + parts_of(*this)->size() : nullptr; }
const path::_Cmpt *path::_List::begin() const noexcept { return const_cast<_List *>(this)->begin(); }
const path::_Cmpt *path::_List::end() const noexcept { return const_cast<_List *>(this)->end(); }

path::_List &path::_List::operator=(const _List &other) {
  if (parts_of(other))
    _M_impl.reset(new _Impl(*other._M_impl));
  else
    type(other.type());
  return *this;
}

void path::_M_split_cmpts() {
  string_view text = _M_pathname;
  vector<_Cmpt> parts;
  if (text.starts_with('/'))
    parts.emplace_back("/", _Type::_Root_dir, 0);
  for (size_t start = text.find_first_not_of('/'); start != text.npos;) {
    size_t end = text.find('/', start);
    parts.emplace_back(text.substr(start, end - start), _Type::_Filename, start);
    start = text.find_first_not_of('/', end);
    if (start == text.npos && end != text.npos)
      parts.emplace_back("", _Type::_Filename, text.size());
  }
  _M_cmpts.type(parts.size() > 1 ? _Type::_Multi : parts.empty() ? _Type::_Filename : parts[0]._M_type());
  if (parts.size() > 1)
    _M_cmpts._M_impl->parts = std::move(parts);
}

// All that follows the root.
static vector<string> names(const path &whole) {
  vector<string> all;
  for (const path &part : whole)
    if (!part.has_root_directory())
      all.push_back(part.native());
  return all;
}

path &path::operator=(const path &other) { return this == &other ? *this : *this = path(other); }
path &path::operator/=(const path &other) { return _M_append(other.native()), *this; }
path &path::operator+=(const path &other) { return _M_concat(other.native()), *this; }
void path::_M_concat(string_view more) { *this = path(_M_pathname + std::string(more)); }

void path::_M_append(string_view more) {
  *this = path((more.starts_with('/') ? "" : _M_pathname + (has_filename() ? "/" : "")) + std::string(more));
}

string path::_S_convert_loc(const char *start, const char *end, const locale &) { return {start, end}; }

path &path::remove_filename() { return *this = path(_M_pathname.substr(0, _M_pathname.rfind('/') + 1)); }
path &path::replace_filename(const path &name) { return *this = path(*this).remove_filename() / name; }

path &path::replace_extension(const path &ending) {
  const char *dot = ending.empty() || ending.native()[0] == '.' ? "" : ".";
  return *this = path(_M_pathname.substr(0, _M_pathname.size() - extension().native().size()) + dot + ending.native());
}

pair<const string *, size_t> path::_M_find_extension() const noexcept {
  if (!has_filename())
    return {};
  const std::string &name = (--end())->native();
  size_t dot = name.rfind('.');
  return {&name, dot == 0 || name == ".." ? name.npos : dot};
}

int path::compare(string_view other) const noexcept { return compare(path(other)); }

int path::compare(const path &other) const noexcept {
  if (has_root_directory() != other.has_root_directory())
    return has_root_directory() ? 1 : -1;
  auto order = names(*this) <=> names(other);
  return order < 0 ? -1 : order > 0;
}

bool path::has_root_name() const noexcept { return false; }
bool path::has_root_directory() const noexcept { return _M_pathname.starts_with('/'); }
bool path::has_root_path() const noexcept { return has_root_directory(); }
bool path::has_relative_path() const noexcept { return _M_pathname.find_first_not_of('/') != _M_pathname.npos; }
bool path::has_parent_path() const noexcept { return !parent_path().empty(); }
bool path::has_filename() const noexcept { return !empty() && !_M_pathname.ends_with('/'); }
path path::root_name() const { return {}; }
path path::root_directory() const { return has_root_directory() ? "/" : ""; }
path path::root_path() const { return root_directory(); }
path path::relative_path() const { return has_relative_path() ? _M_pathname.substr(_M_pathname.find_first_not_of('/')) : ""; }

path path::parent_path() const {
  if (_M_type() != _Type::_Multi)
    return has_relative_path() ? path() : *this;
  const _Cmpt &last = _M_cmpts.end()[-2];
  return _M_pathname.substr(0, last._M_pos + last.native().size());
}

path path::lexically_normal() const {
  vector<std::string> kept;
  bool is_folder = false;
  for (const std::string &name : names(*this)) {
    is_folder = name.empty() || name == "." || name == "..";
    if (name == ".." && !kept.empty() && kept.back() != "..")
      kept.pop_back();
    else if (name == ".." ? !has_root_directory() : !is_folder)
      kept.push_back(name);
  }
  path normal = has_relative_path() ? root_path() : *this;
  for (const std::string &name : kept)
    normal /= name;
  if (is_folder && !kept.empty() && kept.back() != "..")
    normal /= "";
  return normal.empty() && !empty() ? "." : normal;
}

path path::lexically_relative(const path &base) const {
  if (is_absolute() != base.is_absolute())
    return {};
  auto [own, other] = mismatch(begin(), end(), base.begin(), base.end());
  int ups = 0;
  for (; other != base.end(); ++other)
    ups += *other == ".." ? -1 : !other->empty() && *other != ".";
  if (ups <= 0 && (ups < 0 || own == end() || own->empty()))
    return ups < 0 ? "" : ".";
  path relative;
  while (ups--)
    relative /= "..";
  for (; own != end(); ++own)
    relative /= *own;
  return relative;
}

path path::lexically_proximate(const path &base) const {
  path relative = lexically_relative(base);
  return relative.empty() ? *this : relative;
}

inline namespace __cxx11 {
size_t hash_value(const path &whole) noexcept {
  size_t seed = 0;
  for (const path &part : whole)
    seed ^= hash<string>()(part.native()) + 0x9e3779b9 + (seed << 6) + (seed >> 2);
  return seed;
}
} // namespace __cxx11

struct filesystem_error::_Impl {
  path first, second;
  string what;
};

static auto details(const system_error &error, const path *first, const path *second) {
  string what = string("filesystem error: ") + error.runtime_error::what();
  for (const path *own : {first, second})
    what += own ? " [" + own->native() + "]" : "";
  return __make_shared<const filesystem_error::_Impl>(first ? *first : "", second ? *second : "", what);
}

filesystem_error::filesystem_error(const string &what, error_code code)
    : system_error(code, what), _M_impl(details(*this, nullptr, nullptr)) {}
filesystem_error::filesystem_error(const string &what, const path &first, error_code code)
    : system_error(code, what), _M_impl(details(*this, &first, nullptr)) {}
filesystem_error::filesystem_error(const string &what, const path &first, const path &second, error_code code)
    : system_error(code, what), _M_impl(details(*this, &first, &second)) {}
filesystem_error::~filesystem_error() = default;
const path &filesystem_error::path1() const noexcept { return _M_impl->first; }
const path &filesystem_error::path2() const noexcept { return _M_impl->second; }
const char *filesystem_error::what() const noexcept { return _M_impl->what.c_str(); }

} // namespace std::filesystem
