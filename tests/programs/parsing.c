#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  const char *integers[] = {"  42x", "-0x1F", "0755", "0x", "+", "", "zz", "9223372036854775808",
                            "-9223372036854775808", "-1", "99999999999999999999"};
  for (size_t i = 0; i < sizeof integers / sizeof *integers; i++, puts(""))
    for (int base = 0; base <= 36; base += base ? 26 : 10) {
      char *end;
      errno = 0;
      long value = strtol(integers[i], &end, base);
      printf("%ld+%d:%d ", value, (int)(end - integers[i]), errno);
      errno = 0;
      unsigned long long bits = strtoull(integers[i], NULL, base);
      printf("%llu:%d ", bits, errno);
    }

  const char *floats[] = {"1.5e3x", "-.5", "5.", "1e", "0x1.8p1", "0x", "1e999", "1e-999", "INFINITY", "nanx", ".",
                          "0.1", "2.2250738585072014e-308", "9007199254740993"};
  for (size_t i = 0; i < sizeof floats / sizeof *floats; i++) {
    char *end;
    errno = 0;
    double value = strtod(floats[i], &end);
    printf("%a+%d:%d ", value, (int)(end - floats[i]), errno);
    printf("%a %La\n", strtof(floats[i], NULL), strtold(floats[i], NULL));
  }
  printf("%d %ld %g %s\n", atoi(integers[0]), atol(integers[9]), atof(floats[0]), strerror(ERANGE));
  div_t parts = div(atoi(integers[0]), -5);
  ldiv_t long_parts = ldiv(atol(integers[9]) * 17, 5);
  printf("%d %d %ld %ld\n", parts.quot, parts.rem, long_parts.quot, long_parts.rem);

  int day, used;
  unsigned mask;
  short small;
  char name[16], letter, rest[16];
  double weight;
  float height;
  int count = sscanf("12/ff  Ada_7 x-3 2.5e1,1.75%", "%d/%x %[A-Za-z]%*[^ ] %c%hd%lf,%f%%%n", &day, &mask, name, &letter,
                     &small, &weight, &height, &used);
  printf("%d: %d %u %s %c %d %g %g %d\n", count, day, mask, name, letter, small, weight, height, used);
  printf("%d ", sscanf("12345abcdef", "%2d%i%3s", &day, &used, rest));
  printf("%d %d %s\n", day, used, rest);
  printf("%d %d %d\n", sscanf("", "%d", &day), sscanf("x", "%d", &day), sscanf("1 x", "%d %d", &day, &used));

  long sum = 0;
  while (scanf("%d", &day) == 1) sum += day;
  printf("%ld %c ", sum, ungetc(getchar(), stdin));
  char *line = NULL;
  size_t room = 0;
  printf("%zd ", getline(&line, &room, stdin));
  fputs(line, stdout);
  free(line);
  while (fgets(rest, 6, stdin)) printf("[%s]", rest);
  printf("%d ", feof(stdin));
  printf("%d\n", scanf("%d", &day));
}
