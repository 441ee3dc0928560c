#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// The sign of a NaN and the last bit of a transcendental are open.
static void show(double value) { isnan(value) ? printf("nan ") : printf("%.12g ", value); }

// Optimized, it promises to write nothing but `errno`.
__attribute__((noinline)) double logarithm(double value) { return log(value); }

int main(void) {
  double (*unary[])(double) = {sin,  cos,   tan,  asin,  acos,  atan,  sinh,  cosh,      tanh, asinh,  acosh, atanh,
                               exp,  exp2,  logarithm, log2,  log10, log1p, expm1, sqrt,      cbrt, erf,    erfc,  tgamma,
                               fabs, floor, ceil, trunc, round, rint,  logb,  nearbyint, exp10, lgamma};
  double (*binary[])(double, double) = {pow, atan2, hypot, fmod, remainder, fmin, fmax, fdim, copysign, nextafter};
  volatile double values[] = {0, 0.5, -2.5, 7, 1000, -INFINITY};
  for (size_t i = 0; i < sizeof unary / sizeof *unary; i++, puts(""))
    for (int j = 0; j < 6; j++) {
      errno = 0;
      double result = unary[i](values[j]);
      printf("%d:", errno);
      show(result);
    }
  for (size_t i = 0; i < sizeof binary / sizeof *binary; i++, puts(""))
    for (int j = 0; j < 36; j++) show(binary[i](values[j / 6], values[j % 6]));

  double x = values[2], whole, sine, cosine;
  int exponent;
  show(frexp(x, &exponent)), show(exponent), show(modf(x, &whole)), show(whole), show(ldexp(x, 10));
  sincos(x, &sine, &cosine);
  show(sine), show(cosine), show(fma(x, x, 1)), show(remquo(29, x, &exponent)), show(exponent);
  printf("%ld %ld %lld %d %d\n", lround(x), lrint(x), llround(-x), ilogb(x), fpclassify(x) == FP_NORMAL);
  printf("%.5f %.5f %g %.18Lf %Lg\n", sinf(x), powf(2, x), floorf(x), sqrtl(-x), fmodl(x, 2));

  double complex z = x + 6 * I, w = z * z / (1 + x * I);
  float complex narrow = (float complex)z / (float complex)w * (float complex)z;
  show(creal(w)), show(cimag(w)), show(cabs(z)), show(carg(z));
  printf("%.4f\n", crealf(narrow));

  __int128 wide = (__int128)(long)values[4] << 100;
  printf("%ld %g %d %ld\n", (long)(wide / 12345 >> 64), (double)wide, abs((int)x), labs((long)x));
  srand(7);
  for (int i = 0; i < 3; i++) printf("%d ", rand());
}
