// getopt on generated command lines, the environment, and the parts of paths.
#include "generate.h"
#include <getopt.h>
#include <libgen.h>
#include <unistd.h>

static int flag;
static const struct option options[] = {
    {"all", no_argument, NULL, 'a'},          {"also", no_argument, &flag, 7},       {"block", required_argument, NULL, 'b'},
    {"color", optional_argument, NULL, 'c'},  {"colour", optional_argument, NULL, 'c'}, {"al", no_argument, NULL, 'l'},
    {0},
};

static void parse(void) {
  char *line[8] = {"tool"};
  int count = 1 + below(7), form = below(3);
  for (int index = 1; index < count; index++)
    line[index] = (char *)PICK("-a", "-b", "-c", "-ab", "-bx", "-acz", "-x", "-", "--", "file", "other", "--all", "--a", "--al",
                               "--als", "--block", "--block=3", "--col", "--color=red", "--all=no", "--none", "-block", "-:");
  const char *letters = PICK("ab:c::", "ab:c::", ":ab:c::", "+ab:c::", "-ab:c::", "+:ab:");
  optind = 0;
  opterr = below(4);
  for (int result = 0; result != -1;) {
    int place = -1;
    result = form == 0   ? getopt(count, line, letters)
             : form == 1 ? getopt_long(count, line, letters, options, &place)
                         : getopt_long_only(count, line, letters, options, &place);
    printf("%d %d %s %d %d %d; ", result, optind, optarg ? optarg : "-", result == '?' ? optopt : 0, place, flag);
  }
  for (int index = 1; index < count; index++)
    printf(" %s", line[index]);
  printf(" (%s, %d)\n", letters, form);
}

static void change_environment(void) {
  const char *name = PICK("A", "B", "AB", "", "A=B");
  switch (below(4)) {
  case 0: SHOW(setenv(name, PICK("1", "", "x=y"), below(2))); break;
  case 1: SHOW(unsetenv(name)); break;
  case 2: SHOW(putenv((char *)PICK("A=put", "AB=", "B"))); break;
  case 3: puts(getenv(name) ? getenv(name) : "unset"); break;
  }
  for (char **entry = environ; entry && *entry; entry++)
    printf("%s ", *entry);
}

int main(void) {
  clearenv();
  for (int round = 0; round < ROUNDS; round++) {
    char path[32], copy[32];
    parse();
    change_environment();
    JOIN(path, 5, "/", "/", "a", "bc", ".");
    printf("\n[%s] ", path);
    printf("%s ", dirname(strcpy(copy, path)));
    printf("%s\n", basename(strcpy(copy, path)));
  }
}
