// printf, scanf and strto* on generated formats and texts.
#include "generate.h"
#include <stdarg.h>

static void style(char *format, const char *conversion) {
  strcpy(format, "%");
  JOIN(format + 1, 2, "-", "+", " ", "#", "0", "'");
  strcat(format, PICK("", "", "1", "7", "24"));
  strcat(format, PICK("", "", ".", ".0", ".3", ".19"));
  strcat(format, conversion);
}

static void through_list(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

static void print(void) {
  char format[32];
  unsigned long long pattern = bits();
  double real;
  memcpy(&real, &pattern, sizeof real);
  real = below(2) ? real : number() / 1024.0;
  errno = below(140);
  switch (below(7)) {
  case 0: style(format, PICK("d", "i", "u", "o", "x", "X", "b", "B", "hd", "hhu", "hhi")), printf(format, (int)number()); break;
  case 1: style(format, PICK("ld", "llu", "jx", "zo", "td", "lB")), printf(format, number()); break;
  case 2: style(format, PICK("f", "F", "e", "E", "g", "G", "a", "A", "lg")), printf(format, real); break;
  case 3: style(format, PICK("Le", "Lg", "La", "llg")), printf(format, (long double)real * 3); break;
  case 4: style(format, "s"), printf(format, PICK("", "a", "some longer text")); break;
  case 5: style(format, "ls"), printf(format, L"wide text"); break;
  case 6: style(format, "p"), printf(format, (void *)(number() & 0xffff)); break;
  }
  printf(" %s %m|%-9.4m|\n", format);
}

static void numeral(char *text) {
  JOIN(text, 6, " ", "-", "+", "0", "0x", "1", "7", "9", "99999999999", ".", "e", "e-", "p", "f", "inf", "init", "y", "nan",
       "(", "_", ")", "e308", "e-320", ",");
}

static void parse(void) {
  char text[80], *end = text;
  numeral(text);
  int base = (int[]){0, 0, 10, 16, 8, 2, 36, 1}[below(8)];
  errno = 0;
  long whole = below(2) ? strtol(text, &end, base) : (long)strtoul(text, &end, base);
  printf("[%s] %d: %ld %td %d", text, base, whole, end - text, errno);
  errno = 0;
  // As bits, since widening a NaN may change its sign.
  union { float single; double twice; long double most; unsigned long long halves[2]; } real = {.halves = {0}};
  switch (below(3)) {
  case 0: real.single = strtof(text, &end); break;
  case 1: real.twice = strtod(text, &end); break;
  case 2: real.most = strtold(text, &end); break;
  }
  printf(" %llx %llx %td %d\n", real.halves[0], real.halves[1] & 0xffff, end - text, errno);
}

static void scan(void) {
  char text[80], format[32], word[80] = "";
  numeral(text);
  const char *conversion = PICK("ld", "li", "lx", "lo", "lu", "lf", "lf", "lf", "s", "c", "[-0-9]", "[^e.]");
  sprintf(format, "%s%%%s%s%%n", PICK("", "", "", " ", "-", "%*1d"), PICK("", "", "1", "2", "3", "5"), conversion);
  union { long whole; double real; } value = {0};
  int taken = -1;
  FILE *file = tmpfile();
  fputs(text, file);
  rewind(file);
  void *target = conversion[0] == 'l' ? (void *)&value : word;
  int count = fscanf(file, format, target, &taken);
  printf("[%s] %s: %d %d %lx [%s] at %ld, %d", text, format, count, taken, value.whole, word, ftell(file), feof(file));
  printf(", %d\n", sscanf(text, format, target, &taken));
  fclose(file);
}

int main(void) {
  for (int round = 0; round < ROUNDS; round++)
    print(), parse(), scan();
  through_list("%3$s %1$*4$d %2$.2f %1$x%%\n", 17, 2.5, "third", 6);
  char *own;
  SHOW(sscanf("  made here", "%ms", &own));
  puts(own);
  free(own);
  for (int code = -1; code < 136; code++)
    printf("%s; %s\n", strerror(code), strsignal(code));
}
