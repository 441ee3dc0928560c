// The operations of `std::filesystem`. Each has a form that takes an `error_code`, and one that throws.
#include <climits>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace std::filesystem {

static bool fail(errc code, error_code &error) { return error = make_error_code(code), false; }
template <class Options> static bool has(Options options, Options wanted) { return (options & wanted) != Options(); }

static file_status describe(int (*ask)(const char *, struct stat *), const path &file, error_code &error) {
  struct stat found;
  if (!check(ask(file.c_str(), &found) == 0, error))
    return file_status(errno == ENOENT || errno == ENOTDIR ? file_type::not_found : file_type::none);
  mode_t mode = found.st_mode;
  file_type other = S_ISLNK(mode) ? file_type::symlink : S_ISCHR(mode) ? file_type::character : file_type::fifo;
  return file_status(S_ISREG(mode) ? file_type::regular : S_ISDIR(mode) ? file_type::directory : other, perms(mode & 07777));
}

file_status status(const path &file, error_code &error) noexcept { return describe(stat, file, error); }
file_status symlink_status(const path &file, error_code &error) noexcept { return describe(lstat, file, error); }

// That a file is missing is an answer, and no error.
static file_status known(file_status found, const error_code &error, const char *what, const path &file) {
  return status_known(found) ? found : throw filesystem_error(what, file, error);
}

file_status status(const path &file) {
  error_code error;
  return known(status(file, error), error, "status", file);
}

file_status symlink_status(const path &file) {
  error_code error;
  return known(symlink_status(file, error), error, "symlink_status", file);
}

uintmax_t file_size(const path &file, error_code &error) noexcept {
  struct stat found;
  if (check(stat(file.c_str(), &found) == 0, error) && !S_ISREG(found.st_mode))
    fail(S_ISDIR(found.st_mode) ? errc::is_a_directory : errc::not_supported, error);
  return error ? -1 : found.st_size;
}

uintmax_t hard_link_count(const path &file, error_code &error) noexcept {
  struct stat found;
  return check(stat(file.c_str(), &found) == 0, error) ? found.st_nlink : -1;
}

file_time_type last_write_time(const path &file, error_code &error) noexcept {
  struct stat found;
  if (!check(stat(file.c_str(), &found) == 0, error))
    return file_time_type::min();
  return chrono::file_clock::from_sys(chrono::system_clock::from_time_t(found.st_mtime));
}

bool equivalent(const path &left, const path &right, error_code &error) noexcept {
  struct stat first, second;
  bool has_first = stat(left.c_str(), &first) == 0, has_second = stat(right.c_str(), &second) == 0;
  return check(has_first || has_second, error) && has_first && has_second && first.st_ino == second.st_ino;
}

bool is_empty(const path &file, error_code &error) {
  bool is = is_directory(file, error) ? directory_iterator(file, error) == directory_iterator() : !file_size(file, error);
  return is && !error;
}

// Takes over a string of the C library.
static path adopt(char *text, error_code &error) {
  path adopted = check(text, error) ? text : "";
  return free(text), adopted;
}

path current_path(error_code &error) { return adopt(getcwd(nullptr, 0), error); }
void current_path(const path &folder, error_code &error) noexcept { check(chdir(folder.c_str()) == 0, error); }
path canonical(const path &file, error_code &error) { return adopt(realpath(file.c_str(), nullptr), error); }

path absolute(const path &file, error_code &error) {
  return file.empty() ? (fail(errc::invalid_argument, error), file) : current_path(error) / file;
}

path weakly_canonical(const path &file, error_code &error) {
  path existing;
  path::iterator part = file.begin();
  for (; part != file.end() && exists(existing / *part, error); ++part)
    existing /= *part;
  error.clear();
  path whole = existing.empty() ? existing : canonical(existing, error);
  for (; part != file.end(); ++part)
    whole /= *part;
  return whole.lexically_normal();
}

path relative(const path &file, const path &base, error_code &error) {
  return weakly_canonical(file, error).lexically_relative(weakly_canonical(base, error));
}

path proximate(const path &file, const path &base, error_code &error) {
  return weakly_canonical(file, error).lexically_proximate(weakly_canonical(base, error));
}

path temp_directory_path(error_code &error) {
  path folder = "/tmp";
  for (const char *name : {"TEMPDIR", "TEMP", "TMP", "TMPDIR"})
    folder = getenv(name) ? getenv(name) : folder;
  if (!is_directory(folder, error) && !error)
    fail(errc::not_a_directory, error);
  return error ? "" : folder;
}

path read_symlink(const path &file, error_code &error) {
  char target[PATH_MAX];
  ssize_t length = readlink(file.c_str(), target, sizeof target);
  return check(length >= 0, error) ? string(target, length) : "";
}

bool create_directory(const path &folder, error_code &error) noexcept {
  if (error_code ignored; !check(mkdir(folder.c_str(), 0777) == 0, error)) {
    if (error == errc::file_exists && is_directory(folder, ignored))
      error.clear();
    return false;
  }
  return true;
}

bool create_directories(const path &folder, error_code &error) {
  path prefix;
  bool has_created = false;
  for (const path &part : folder) {
    file_status found = status(prefix /= part, error);
    if (exists(found) && !is_directory(found))
      return fail(errc::not_a_directory, error);
    has_created |= create_directory(prefix, error);
    if (error)
      return false;
  }
  return folder.empty() ? fail(errc::invalid_argument, error) : has_created;
}

void create_symlink(const path &to, const path &name, error_code &error) noexcept { check(!symlink(to.c_str(), name.c_str()), error); }
void create_directory_symlink(const path &to, const path &name, error_code &error) noexcept { create_symlink(to, name, error); }
void create_hard_link(const path &to, const path &name, error_code &error) noexcept { check(!link(to.c_str(), name.c_str()), error); }
void rename(const path &from, const path &to, error_code &error) noexcept { check(!::rename(from.c_str(), to.c_str()), error); }
void resize_file(const path &file, uintmax_t size, error_code &error) noexcept { check(!truncate(file.c_str(), size), error); }

void permissions(const path &file, perms given, perm_options options, error_code &error) noexcept {
  perms old = status(file, error).permissions();
  perms chosen = has(options, perm_options::add) ? old | given : has(options, perm_options::remove) ? old & ~given : given;
  check(!chmod(file.c_str(), mode_t(chosen & perms::mask)), error);
}

bool remove(const path &file, error_code &error) noexcept {
  bool is_removed = ::remove(file.c_str()) == 0;
  return check(is_removed || errno == ENOENT, error) && is_removed;
}

uintmax_t remove_all(const path &file, error_code &error) {
  uintmax_t count = 0;
  if (is_directory(symlink_status(file, error)))
    for (const path &inner : directory_iterator(file, error))
      count += remove_all(inner, error);
  count += remove(file, error);
  return error ? -1 : count;
}

bool copy_file(const path &from, const path &to, copy_options options, error_code &error) {
  error_code ignored;
  file_status source = status(from, error);
  if (!is_regular_file(source))
    return !error && fail(errc::invalid_argument, error);
  if (exists(to, ignored)) {
    if (has(options, copy_options::update_existing))
      unsupported("copying by the times of files");
    if (has(options, copy_options::skip_existing))
      return false;
    if (!has(options, copy_options::overwrite_existing) || equivalent(from, to, ignored))
      return fail(errc::file_exists, error);
  }
  int target = open(to.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (!check(target >= 0, error))
    return false;
  int original = open(from.c_str(), O_RDONLY);
  char block[1 << 14];
  for (ssize_t count; (count = read(original, block, sizeof block)) > 0;)
    write(target, block, count);
  fchmod(target, mode_t(source.permissions())), close(original), close(target);
  return true;
}

static void copy_tree(const path &from, const path &to, copy_options options, bool descends, error_code &error) {
  bool keeps_links = has(options, copy_options::skip_symlinks | copy_options::copy_symlinks);
  file_status source = keeps_links ? symlink_status(from, error) : status(from, error);
  if (error_code ignored; is_symlink(source) && has(options, copy_options::copy_symlinks)) {
    create_symlink(read_symlink(from, ignored), to, error);
  } else if (is_regular_file(source) && !has(options, copy_options::directories_only)) {
    if (has(options, copy_options::create_symlinks))
      create_symlink(from, to, error);
    else if (has(options, copy_options::create_hard_links))
      create_hard_link(from, to, error);
    else
      copy_file(from, is_directory(to, ignored) ? to / from.filename() : to, options, error);
  } else if (is_directory(source) && descends) {
    create_directory(to, error);
    for (const path &inner : directory_iterator(from, ignored))
      if (!error)
        copy_tree(inner, to / inner.filename(), options, has(options, copy_options::recursive), error);
  }
}

void copy(const path &from, const path &to, copy_options options, error_code &error) {
  copy_tree(from, to, options, options == copy_options::none || has(options, copy_options::recursive), error);
}

template <class Operation, class... Paths> static auto or_throw(const char *what, Operation operation, const Paths &...paths) {
  error_code error;
  if constexpr (is_void_v<decltype(operation(error))>) {
    operation(error), report(error, nullptr, what, paths...);
  } else {
    auto result = operation(error);
    return report(error, nullptr, what, paths...), result;
  }
}

#define OR_THROW(what, call, ...) { return or_throw(what, [&](error_code &error) { return call; } __VA_OPT__(,) __VA_ARGS__); }
#define OF_ONE_PATH(type, name, what) type name(const path &file) OR_THROW(what, name(file, error), file)
#define OF_TWO_PATHS(type, name, what) type name(const path &from, const path &to) OR_THROW(what, name(from, to, error), from, to)

OF_ONE_PATH(uintmax_t, file_size, "cannot get file size")
OF_ONE_PATH(uintmax_t, hard_link_count, "cannot get link count")
OF_ONE_PATH(file_time_type, last_write_time, "cannot get file time")
OF_ONE_PATH(bool, is_empty, "cannot check if file is empty")
OF_ONE_PATH(path, absolute, "cannot make absolute path")
OF_ONE_PATH(path, canonical, "cannot make canonical path")
OF_ONE_PATH(path, weakly_canonical, "cannot make canonical path")
OF_ONE_PATH(path, read_symlink, "read_symlink")
OF_ONE_PATH(bool, create_directory, "cannot create directory")
OF_ONE_PATH(bool, create_directories, "cannot create directories")
OF_ONE_PATH(bool, remove, "cannot remove")
OF_ONE_PATH(uintmax_t, remove_all, "cannot remove all")
OF_TWO_PATHS(bool, equivalent, "cannot check file equivalence")
OF_TWO_PATHS(path, relative, "cannot make relative path")
OF_TWO_PATHS(path, proximate, "cannot make relative path")
OF_TWO_PATHS(void, create_symlink, "cannot create symlink")
OF_TWO_PATHS(void, create_directory_symlink, "cannot create directory symlink")
OF_TWO_PATHS(void, create_hard_link, "cannot create hard link")
OF_TWO_PATHS(void, rename, "cannot rename")
path current_path() OR_THROW("cannot get current path", current_path(error))
path temp_directory_path() OR_THROW("temp_directory_path", temp_directory_path(error))
void current_path(const path &folder) OR_THROW("cannot set current path", current_path(folder, error))
void resize_file(const path &file, uintmax_t size) OR_THROW("cannot resize file", resize_file(file, size, error), file)
void permissions(const path &file, perms given, perm_options options)
    OR_THROW("cannot set permissions", permissions(file, given, options, error), file)
bool copy_file(const path &from, const path &to, copy_options options)
    OR_THROW("cannot copy file", copy_file(from, to, options, error), from, to)
void copy(const path &from, const path &to, copy_options options) OR_THROW("cannot copy", copy(from, to, options, error), from, to)

} // namespace std::filesystem
