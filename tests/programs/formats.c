#define _GNU_SOURCE
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *format, ...) {
  char text[40];
  va_list list, copy;
  va_start(list, format);
  va_copy(copy, list);
  int length = vsnprintf(text, sizeof text, format, list);
  printf("%d [%s] ", length, text);
  vfprintf(stdout, format, copy);
  va_end(copy);
  va_end(list);
}

struct pair { long whole; double part; };
struct large { int cells[9]; };

static long double total(int count, ...) {
  va_list list;
  va_start(list, count);
  long double sum = 0;
  while (count--) sum += va_arg(list, int) * va_arg(list, double);
  struct pair pair = va_arg(list, struct pair);
  sum += pair.whole + pair.part + va_arg(list, long double);
  sum += va_arg(list, struct large).cells[8];
  va_end(list);
  return sum;
}

int main(void) {
  const char *integers[] = {"%d", "%5d", "%-5d", "%05d", "%+d", "% d", "%.3d", "%8.3d", "%.0d", "%u",
                            "%x", "%#X", "%#o", "%#010x", "%hhd", "%hu", "%+-7i"};
  int numbers[] = {0, 7, -42, 300, INT_MAX, INT_MIN};
  for (size_t i = 0; i < sizeof integers / sizeof *integers; i++, puts(""))
    for (int j = 0; j < 6; j++, putchar('|')) printf(integers[i], numbers[j]);

  const char *floats[] = {"%f", "%.0f", "%#.0f", "%12.3f", "%-+10.1f", "%010.2f", "%e", "%.0E", "%g",
                          "%#g", "%.17g", "%.1G", "%a", "%.2a", "%.0A", "%.30f"};
  double values[] = {0, -0.0, 0.5, 2.5, 1.0 / 3, 999999.75e1, 0.0001, 9.9999e-5, 1e21, DBL_TRUE_MIN, INFINITY, NAN};
  for (size_t i = 0; i < sizeof floats / sizeof *floats; i++, puts(""))
    for (int j = 0; j < 12; j++, putchar('|')) printf(floats[i], values[j]);

  printf("%f\n%Lf %Lg %Le %La\n", DBL_MAX, 1.0L / 3, LDBL_MAX, LDBL_MIN, 1.5L);
  printf("%ld %llu %zu %td %jd %" PRIx64 "\n", LONG_MIN, ULLONG_MAX, sizeof(long), (long)-3, (intmax_t)9, UINT64_MAX);
  int written;
  printf("%c%3c|%s|%8s|%-8.2s|%*d|%-*.*f|%%%n%p\n", 'a', 'b', "text", "right", "left", -4, 1, 7, 2, 1.005, &written, NULL);
  printf("%2$s %1$d\n", written, "written:");

  say("%s %d %.2f %Lg %c and more than fits in the text\n", "list", -1, 2.5, 3.25L, 'x');
  printf("%Lg\n", total(3, 1, 0.5, 2, 0.25, 3, 2.0, (struct pair){10, 0.125}, 100.0L, (struct large){{[8] = 1000}}));

  char small[8], *grown;
  printf("%d ", snprintf(NULL, 0, "%d", numbers[4]));
  printf("%d %s\n", sprintf(small, "%03x", numbers[3]), small);
  if (asprintf(&grown, "%s-%s", small, small) > 0) fprintf(stderr, "%s\n", grown);
  free(grown);
}
