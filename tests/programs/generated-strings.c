// The functions on strings, memory and characters, on generated texts.
#include "generate.h"
#include <ctype.h>
#include <strings.h>

static int sign(int order) { return (order > 0) - (order < 0); }
static long offset(const void *found, const char *start) { return found ? (const char *)found - start : -1; }
static void text(char *buffer) { JOIN(buffer, 5, "a", "b", "ab", "B", ",", " ", "\xe9"); }

static void search(const char *left, const char *right, int byte, size_t most) {
  size_t size = strlen(left), shared = most < strlen(right) ? most : strlen(right);
  printf("[%s] [%s] %d %zu: ", left, right, byte, most);
  printf("%d %d %d ", sign(strcmp(left, right)), sign(strncmp(left, right, most)), sign(strcoll(left, right)));
  printf("%d %d ", sign(strncasecmp(left, right, most)), sign(memcmp(left, right, shared < size ? shared : size)));
  printf("%zu %zu %zu ", strnlen(left, most), strspn(left, right), strcspn(left, right));
  const void *found[] = {strchr(left, byte),  strrchr(left, byte),      strchrnul(left, byte),     strpbrk(left, right),
                         strstr(left, right), strcasestr(left, right),  memchr(left, byte, size),  memrchr(left, byte, size),
                         memmem(left, size, right, shared)};
  for (size_t index = 0; index < sizeof found / sizeof *found; index++)
    printf("%ld ", offset(found[index], left));
}

static void change(const char *left, const char *right, int byte, size_t most) {
  char buffer[32] = "...............................", *rest = buffer;
  switch (below(6)) {
  case 0: printf("%ld", offset(stpncpy(buffer, left, most), buffer)); break;
  case 1: strncat(strcpy(buffer, left), right, most); break;
  case 2: printf("%ld", offset(memccpy(buffer, left, byte, strlen(left)), buffer)); break;
  case 3: memmove(buffer + below(4), strcpy(buffer, left), most); break;
  case 4:
    for (char *token = strtok(strcpy(buffer, left), right); token; token = strtok(NULL, right))
      printf("<%s>", token);
    break;
  case 5:
    for (strcpy(buffer, left); rest;)
      printf("<%s>", strsep(&rest, right));
  }
  for (int index = 0; index < 20; index++)
    putchar(buffer[index] ? buffer[index] : '0');
}

int main(void) {
  for (int round = 0; round < ROUNDS; round++) {
    char left[16], right[16];
    text(left), text(right);
    int byte = "ab,\xe9"[below(5)], most = below(8), code = below(257) - 1;
    search(left, right, byte, most);
    change(left, right, byte, most);
    printf(" %d%d%d%d %d %d\n", !isalnum(code), !ispunct(code), !isspace(code), !isprint(code), toupper(code), tolower(code));
  }
}
