#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
static void earlier(void) { puts("registered earlier"); }
static void later(void) { puts("registered later"); }

static jmp_buf escape;

static void descend(int depth) {
  if (depth == 0) longjmp(escape, 1);
  descend(depth - 1);
  puts("never");
}

struct entry { int key; const char *name; };

static int by_key(const void *left, const void *right) {
  return ((const struct entry *)left)->key - ((const struct entry *)right)->key;
}

static _Thread_local int calls;

int main(int argc, char **argv) {
  atexit(earlier);
  atexit(later);
  for (int i = 1; i < argc; i++) printf("%d: %s\n", i, argv[i]);
  assert(argv[argc] == NULL);

  static int jumps;
  if (setjmp(escape)) jumps++;
  if (jumps < 3) descend(5);
  printf("%d jumps\n", jumps + calls++);

  struct entry entries[] = {{5, "five"}, {-1, "minus"}, {9, "nine"}, {2, "two"}, {7, "seven"}, {0, "zero"}, {3, "three"}};
  qsort(entries, 7, sizeof *entries, by_key);
  for (int i = 0; i < 7; i++) printf("%s ", entries[i].name);
  struct entry *found = bsearch(&(struct entry){7}, entries, 7, sizeof *entries, by_key);
  printf("%s %d\n", found->name, !bsearch(&(struct entry){8}, entries, 7, sizeof *entries, by_key));

  setenv("MAYHAP_TEST", "set", 1);
  printf("%s %d\n", getenv("MAYHAP_TEST"), getenv("MAYHAP_UNSET") == NULL);

  clock_t start = clock();
  time_t moment = 1234567890;
  struct tm date = *gmtime(&moment);
  char text[64];
  strftime(text, sizeof text, "%a %d %b %Y %H:%M:%S, day %j, %F %T", &date);
  date.tm_mday += 30;
  printf("%d %d %s %ld ", clock() >= start, time(NULL) > 0, text, (long)timegm(&date));
  fputs(asctime(&date), stdout);
  exit(calls + 2);
}
