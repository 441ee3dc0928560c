#define _GNU_SOURCE
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

// Hides a string from the optimizer.
static const char *opaque(const char *text) {
  const char *volatile hidden = text;
  return hidden;
}

static int sign(int order) { return (order > 0) - (order < 0); }
static long place(const void *found, const char *text) { return found ? (const char *)found - text : -1; }

int main(void) {
  const char *text = opaque("the quick brown fox"), *other = opaque("the Quiet");
  printf("%zu %zu %zu %zu\n", strlen(text), strnlen(text, 5), strspn(text, "eht "), strcspn(text, "xb"));
  printf("%d %d %d ", sign(strcmp(text, other)), sign(strncmp(text, other, 4)), sign(strcasecmp(text, other)));
  printf("%d %d %d\n", sign(strncasecmp(text, other, 7)), sign(memcmp(other, text, 6)), sign(strcoll("\xff", text)));
  printf("%ld %ld %ld ", place(strchr(text, 'o'), text), place(strrchr(text, 'o'), text), place(strchr(text, 0), text));
  printf("%ld %ld %ld ", place(strstr(text, "own"), text), place(strstr(text, "no"), text), place(strpbrk(text, "kc"), text));
  printf("%ld %ld ", place(memchr(text, 'q', 4), text), place(memrchr(text, ' ', 12), text));
  printf("%ld %ld\n", place(memmem(text, 19, "fox", 3), text), place(strchrnul(text, '!'), text));

  char buffer[64];
  strcpy(buffer, other);
  strncat(strcat(buffer, opaque(", ")), text, 9);
  puts(buffer);
  memmove(buffer + 4, buffer, 9);
  memset(mempcpy(buffer, text, 2), '-', 3);
  puts(buffer);
  strncpy(buffer, other, 12);
  printf("%d %s\n", buffer[11], buffer + 12);
  *stpcpy(buffer, other) = '!';
  *(char *)memccpy(buffer + 10, text, 'k', 19) = 0;
  puts(buffer);

  char line[] = ",a,,bc;d", fields[] = "x::y", *rest = fields, *state;
  for (char *word = strtok(line, ",;"); word; word = strtok(NULL, ",;")) printf("[%s]", word);
  while (rest) printf("<%s>", strsep(&rest, ":"));
  strcpy(buffer, text);
  for (char *word = strtok_r(buffer, " ", &state); word; word = strtok_r(NULL, " ", &state)) putchar(toupper(*word));
  const wchar_t *volatile wide = L"wide";
  printf(" %zu\n", wcslen(wide));

  // Once through glibc's macros, and once through the functions.
  int (*classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                           islower, isprint, ispunct, isspace, isupper, isxdigit};
  unsigned digest = 0;
  for (int code = EOF; code < 256; code++) {
    digest = digest * 31 + !!isalpha(code) + 2 * !!isspace(code) + 4 * !!ispunct(code) + tolower(code) + toupper(code);
    for (int class = 0; class < 12; class++) digest = digest * 3 + !!classes[class](code);
  }
  printf("%u %d\n", digest, ffs(strlen(text) << 5));
}
