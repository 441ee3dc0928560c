// `errno` and the class of each result of libm, and all the bits where C fixes them.
#include "generate.h"
#include <math.h>

static double real(void) {
  static const double special[] = {0, 1, 2, 0.5, 3.5, 171.7, 710, 746, 1e-310, 1e308, INFINITY, NAN};
  double magnitude = below(3) ? special[below(sizeof special / sizeof *special)] : number() / 4096.0;
  return below(2) ? magnitude : -magnitude;
}

#define ROW(name) {#name, name}
static const struct { const char *name; double (*of)(double); } unary[] = {
    ROW(sqrt), ROW(floor), ROW(round), ROW(rint), ROW(logb), ROW(exp),   ROW(exp2),  ROW(expm1), ROW(log),    ROW(log2),
    ROW(log1p), ROW(sin),  ROW(tan),   ROW(asin), ROW(acos), ROW(sinh),  ROW(cosh),  ROW(acosh), ROW(atanh),  ROW(cbrt),
    ROW(erfc), ROW(tgamma), ROW(lgamma)};
static const struct { const char *name; double (*of)(double, double); } binary[] = {
    ROW(fmod), ROW(remainder), ROW(fdim), ROW(nextafter), ROW(pow), ROW(atan2), ROW(hypot)};
// So many at the start of each list are exact.
enum { EXACT_UNARY = 5, EXACT_BINARY = 4 };

static void show(double result, int is_exact) {
  int error = errno;
  printf(is_exact ? "%a %d\n" : "%.5g %d\n", isnan(result) ? NAN : result, error);
}

int main(void) {
  for (int round = 0; round < ROUNDS; round++) {
    double x = real(), y = real();
    int first = below(sizeof unary / sizeof *unary), second = below(sizeof binary / sizeof *binary);
    printf("%s %s of %a %a: ", unary[first].name, binary[second].name, isnan(x) ? NAN : x, isnan(y) ? NAN : y);
    errno = 0;
    show(unary[first].of(x), first < EXACT_UNARY);
    errno = 0;
    show(binary[second].of(x, y), second < EXACT_BINARY);
    if (unary[first].of == lgamma && isfinite(x))
      printf("signgam %d\n", signgam);
  }
}
