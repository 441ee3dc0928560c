// The iterators over directories.
#include <dirent.h>
#include <filesystem>
#include <vector>

namespace std::filesystem {

// Records whether a call of the C library has succeeded.
static bool check(bool has_succeeded, error_code &error) {
  error = has_succeeded ? error_code() : error_code(errno, generic_category());
  return has_succeeded;
}

// Throws unless the caller has asked for the error.
template <class... Paths> static void report(error_code error, error_code *wanted, const char *what, const Paths &...paths) {
  if (wanted)
    *wanted = error;
  else if (error)
    throw filesystem_error(what, paths..., error);
}

inline namespace __cxx11 {
struct _Dir {
  path folder;
  unique_ptr<DIR, int (*)(DIR *)> stream{nullptr, closedir};
  directory_entry entry;

  _Dir(const path &folder, error_code &error) : folder(folder) {
    stream.reset(opendir(folder.c_str()));
    check(bool(stream), error);
  }

  // Whether there is another entry.
  bool advance() {
    while (dirent *found = stream ? readdir(stream.get()) : nullptr)
      if (strcmp(found->d_name, ".") && strcmp(found->d_name, "..")) {
        error_code ignored;
        entry.assign(folder / found->d_name, ignored);
        return true;
      }
    return false;
  }
};
} // namespace __cxx11

directory_iterator::directory_iterator(const path &folder, directory_options, error_code *wanted) {
  error_code error;
  if (auto opened = __make_shared<_Dir>(folder, error); opened->advance())
    _M_dir = opened;
  report(error, wanted, "directory iterator cannot open directory", folder);
}

const directory_entry &directory_iterator::operator*() const noexcept { return _M_dir->entry; }

directory_iterator &directory_iterator::increment(error_code &error) {
  error = _M_dir ? error_code() : make_error_code(errc::invalid_argument);
  if (_M_dir && !_M_dir->advance())
    _M_dir.reset();
  return *this;
}

directory_iterator &directory_iterator::operator++() {
  error_code error;
  return increment(error), report(error, nullptr, "cannot advance non-dereferenceable directory iterator"), *this;
}

using walker = recursive_directory_iterator;

struct walker::_Dir_stack {
  directory_options options;
  bool descends = true;
  vector<_Dir> levels;
};

// Goes to the next entry of the innermost directory that has one.
static void move_on(walker &position) {
  vector<_Dir> &levels = position._M_dirs->levels;
  while (!levels.empty() && !levels.back().advance())
    levels.pop_back();
  position._M_dirs->descends = true;
  if (levels.empty())
    position._M_dirs.reset();
}

walker::recursive_directory_iterator(const path &folder, directory_options options, error_code *wanted)
    : _M_dirs(__make_shared<_Dir_stack>(options)) {
  error_code error;
  _M_dirs->levels.emplace_back(folder, error);
  move_on(*this);
  report(error, wanted, "recursive directory iterator cannot open directory", folder);
}

walker::~recursive_directory_iterator() = default;
walker &walker::operator=(const walker &) noexcept = default;
walker &walker::operator=(walker &&) noexcept = default;
directory_options walker::options() const noexcept { return _M_dirs->options; }
int walker::depth() const noexcept { return _M_dirs->levels.size() - 1; }
bool walker::recursion_pending() const noexcept { return _M_dirs->descends; }
void walker::disable_recursion_pending() noexcept { _M_dirs->descends = false; }
const directory_entry &walker::operator*() const noexcept { return _M_dirs->levels.back().entry; }
void walker::pop() { _M_dirs->levels.pop_back(), move_on(*this); }
void walker::pop(error_code &error) { error.clear(), pop(); }

walker &walker::increment(error_code &error) {
  if (!_M_dirs)
    return error = make_error_code(errc::invalid_argument), *this;
  directory_entry entry = **this;
  bool follows_links = (options() & directory_options::follow_directory_symlink) != directory_options::none;
  bool descends = recursion_pending() && (follows_links || !entry.is_symlink(error)) && entry.is_directory(error);
  error.clear();
  if (descends)
    _M_dirs->levels.emplace_back(entry.path(), error);
  return move_on(*this), *this;
}

walker &walker::operator++() {
  error_code error;
  return increment(error), report(error, nullptr, "cannot increment recursive directory iterator"), *this;
}

} // namespace std::filesystem

// The headers leave the members of these to the library too.
template class std::__shared_ptr<std::filesystem::_Dir>;
template class std::__shared_ptr<std::filesystem::recursive_directory_iterator::_Dir_stack>;
template class std::__shared_ptr<const std::filesystem::filesystem_error::_Impl>;
