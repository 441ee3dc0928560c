// Generated sequences of calls on names, descriptors and streams.
#include "generate.h"
#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path(void) {
  return PICK("a", "b", "c", "a", "b", "c", "a/a", "a/b", "b/a", "a/", "c/", "./b", "a/../c", "b/.", "a/a/a", "");
}

static int by_name(const void *left, const void *right) { return strcmp(left, right); }

static void list(const char *name) {
  DIR *directory = opendir(name);
  if (!directory) {
    printf("opendir %d\n", errno);
    return;
  }
  char lines[8][16];
  int count = 0;
  for (struct dirent *entry; (entry = readdir(directory));)
    strcpy(lines[count++], entry->d_name);
  qsort(lines, count, sizeof *lines, by_name);
  for (int index = 0; index < count; index++)
    printf("%s ", lines[index]);
  SHOW(closedir(directory));
}

static void change_names(void) {
  const char *first = path(), *second = path();
  char text[16] = "";
  struct stat status = {0};
  printf("[%s] [%s] ", first, second);
  switch (below(12)) {
  case 0: SHOW(mkdir(first, 0777)); break;
  case 1: SHOW(rmdir(first)); break;
  case 2: SHOW(unlink(first)); break;
  case 3: SHOW(remove(first)); break;
  case 4: SHOW(rename(first, second)); break;
  case 5: SHOW(symlink(first, second)); break;
  case 6: SHOW(link(first, second)); break;
  case 7: SHOW(readlink(first, text, sizeof text - 1)); puts(text); break;
  case 8: list(first); break;
  case 9:
    SHOW(below(2) ? stat(first, &status) : lstat(first, &status));
    printf("%o %ld\n", status.st_mode, S_ISDIR(status.st_mode) ? 0 : status.st_size * 10 + status.st_nlink);
    break;
  default: {
    int flags = (int[]){O_RDONLY, O_WRONLY | O_CREAT, O_RDWR | O_CREAT | O_EXCL, O_WRONLY | O_TRUNC, O_DIRECTORY,
                        O_NOFOLLOW, O_WRONLY | O_CREAT | O_APPEND}[below(7)];
    int file = open(first, flags, 0666);
    printf("open %o %d\n", flags, file < 0 ? errno : 0);
    SHOW(write(file, "text", 4));
    close(file);
  }
  }
}

static void use_descriptors(void) {
  int first = open("data", O_RDWR | O_CREAT | O_TRUNC, 0644), files[] = {first, dup(first), open("data", O_RDONLY)};
  for (int round = 0; round < ROUNDS; round++) {
    int file = files[below(3)], size = below(9), offset = below(24) - 4;
    char text[16] = "";
    switch (below(6)) {
    case 0: SHOW(write(file, "abcdefgh", size)); break;
    case 1: SHOW(read(file, text, size)); break;
    case 2: SHOW(lseek(file, offset, below(3))); break;
    case 3: SHOW(pread(file, text, size, offset)); break;
    case 4: SHOW(pwrite(file, "ABCDEFGH", size, abs(offset))); break;
    case 5: SHOW(ftruncate(file, offset)); break;
    }
    printf("%s\n", text);
  }
  SHOW(pwrite(first, "mapped", 7, 0));
  char *mapped = mmap(NULL, 100, PROT_READ, MAP_PRIVATE, first, 0);
  puts(mapped);
  SHOW(munmap(mapped + 1, 100));
  SHOW(munmap(mapped, 100));
  SHOW(fdopen(files[2], "w") ? 0 : -1);
  FILE *appended = fdopen(first, "a");
  SHOW(fputs("end", appended) + fflush(appended));
  SHOW(lseek(files[2], 0, SEEK_END) - ftell(appended));
  FILE *again = fdopen(dup(first), "a");
  SHOW(lseek(first, 1, SEEK_SET) + ftell(again));
  fclose(again);
  again = fdopen(dup(first), "a");
  SHOW(ftell(again));
  fclose(again);
  fclose(appended);
  int ends[2];
  char text[8] = "";
  SHOW(pipe(ends) + write(ends[1], "pipe", 4) + close(ends[1]));
  SHOW(read(ends[0], text, 7));
  SHOW(read(ends[0], text, 7));
}

static void use_stream(void) {
  const char *mode = PICK("r", "w", "a", "r+", "w+", "a+");
  FILE *file = fopen("stream", mode);
  printf("%s %d\n", mode, !file);
  for (int step = 0; file && step < 8; step++) {
    char text[16] = "";
    // C asks for a seek between reading and writing.
    switch (below(7)) {
    case 0: fseek(file, 0, SEEK_CUR); SHOW(fputs(PICK("one\n", "two", "\n"), file)); fflush(file); break;
    case 1: SHOW(fgetc(file)); break;
    case 2: SHOW(fgets(text, 1 + below(8), file) != NULL); break;
    case 3: SHOW(fread(text, 2, below(5), file)); break;
    case 4: SHOW(fseek(file, below(6), below(2) ? SEEK_SET : SEEK_END)); break;
    case 5: clearerr(file); break;
    case 6: SHOW(fgetc(file) == EOF ? 0 : ungetc('u', file) + fgetc(file)); break;
    }
    printf("[%s] %ld %d %d\n", text, ftell(file), feof(file), ferror(file));
  }
  if (file)
    fclose(file);
}

static void use_memory(void) {
  char fixed[16], *grown;
  size_t size;
  int first, second;
  FILE *file = fmemopen(fixed, sizeof fixed, "w");
  fprintf(file, "%d %d", 12, 34);
  fclose(file);
  file = fmemopen(fixed, strlen(fixed), "r");
  SHOW(fscanf(file, "%d%d", &first, &second));
  fclose(file);
  file = open_memstream(&grown, &size);
  fprintf(file, "%d and %d", first, second);
  fclose(file);
  printf("%s, %zu\n", grown, size);
  free(grown);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static void scan(void) {
  struct dirent **entries;
  int count = scandir(".", &entries, is_visible, alphasort);
  for (int index = 0; index < count; index++)
    puts(entries[index]->d_name), free(entries[index]);
  free(entries);
  SHOW(scandir("data", &entries, NULL, NULL));
}

int main(void) {
  char folder[] = "workXXXXXX";
  umask(022);
  SHOW(chdir(mkdtemp(folder)));
  for (int round = 0; round < 3 * ROUNDS; round++)
    change_names();
  use_descriptors();
  for (int round = 0; round < ROUNDS / 4; round++)
    use_stream();
  use_memory();
  scan();
}
