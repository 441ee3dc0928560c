// Generated paths, and the operations on a small tree.
#include "generate.h"
#include <filesystem>
#include <set>

namespace fs = std::filesystem;

static fs::path any_path() {
  const char *pieces[] = {"/", "/", "a", "b.c", ".", ".."};
  std::string text;
  for (int left = below(6); left > 0; left--)
    text += pieces[below(6)];
  return text;
}

static void take_apart() {
  fs::path own = any_path(), other = any_path();
  for (const fs::path &part : {own, other, own.parent_path(), own.filename(), own.stem(), own.extension(), own.relative_path(),
                               own.root_path(), own.lexically_normal(), own.lexically_relative(other), own / other,
                               fs::path(own).replace_extension("x"), fs::path(own).remove_filename()})
    printf("[%s] ", part.c_str());
  printf("%td %d %d\n", std::distance(own.begin(), own.end()), own < other, own == other);
}

static void list(const fs::path &folder) {
  std::set<fs::path> all(fs::recursive_directory_iterator(folder), {});
  for (const fs::path &entry : all)
    printf("%s %d, ", entry.c_str(), int(fs::symlink_status(entry).type()));
  puts("");
}

int main() {
  for (int round = 0; round < ROUNDS / 5; round++)
    take_apart();
  char name[] = "treeXXXXXX";
  fs::current_path(mkdtemp(name));
  SHOW(fs::create_directories("a/b/c"));
  fclose(fopen("a/b/file", "w"));
  fs::resize_file("a/b/file", 10);
  fs::create_symlink("b/file", "a/link");
  fs::copy("a", "copy", fs::copy_options::recursive);
  fs::rename("copy/b", "copy/d");
  list(".");
  SHOW(fs::file_size("copy/link") + fs::is_empty("a/b/c") + fs::equivalent("a/link", "a/b/file"));
  puts(fs::relative(fs::canonical("a/link"), "copy/none").c_str());
  SHOW(fs::remove_all("copy") + fs::remove("copy"));
  try {
    fs::copy_file("a/link", "a/b/file");
  } catch (const fs::filesystem_error &error) {
    printf("%s %d\n", error.what(), error.code() == std::errc::file_exists);
  }
  std::error_code error;
  for (const auto &entry : fs::directory_iterator("a/link", error))
    puts(entry.path().c_str());
  puts(error.message().c_str());
}
