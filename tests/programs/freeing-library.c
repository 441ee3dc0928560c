// At -O2 these wrappers become `nofree`, as LLVM takes the functions that they call to be.
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

char *scratch, *kept;

static void release(void) { free(kept); }
static int compare(const void *left, const void *right) { return free(scratch), scratch = NULL, 0; }

APART void close_file(FILE *file) { printf("%d\n", fclose(file)); }
APART void close_folder(DIR *folder) { printf("%d\n", closedir(folder)); }
APART void extend(FILE *file) { fputs("more", file), fflush(file); }
APART void sort(int *pair) { qsort(pair, 2, sizeof *pair, compare), puts("sorted"); }
APART void die(const char *why) { puts(why), exit(3); }

int main(void) {
  char *text;
  size_t size;
  FILE *growing = open_memstream(&text, &size);
  extend(growing), extend(growing), fseek(growing, 5, SEEK_SET), close_file(growing), puts(text), free(text);
  close_file(tmpfile());
  close_folder(opendir("."));
  scratch = malloc(1), kept = malloc(1);
  sort((int[]){1, 2});
  atexit(release);
  die("over");
}
