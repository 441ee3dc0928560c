// The mathematics of `long double` has that type's range and precision, and reports errors as glibc does.
#include <complex.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

static volatile long double arguments[] = {0.0L, -0.0L, 0.3L, -0.7L, 1.0L, 2.5L, -3.25L, -4.0L, 7.0L, 1000.0L, 1e-4000L, 1e4000L, INFINITY};
enum { COUNT = sizeof arguments / sizeof *arguments };

// Libraries differ in the last bits, and `double` would be wrong from the 17th digit on.
static void near(long double exact) {
    if (isnan(exact)) {
        printf(" nan");
    } else if (!isfinite(exact) || exact == 0) {
        printf(" %Lg", exact);
    } else {
        printf(" %.16Le", exact);
    }
}

static void exactly(long double result) {
    int code = errno;
    isnan(result) ? printf(" nan/%d", code) : printf(" %La/%d", result, code);
    errno = 0;
}

#define ONE(show, function) \
    do { \
        printf("\n" #function); \
        for (int i = 0; i < COUNT; i++) errno = 0, show(function(arguments[i])); \
    } while (0)
#define TWO(show, function) \
    do { \
        printf("\n" #function); \
        for (int i = 0; i < COUNT * COUNT; i += 2) errno = 0, show(function(arguments[i / COUNT], arguments[i % COUNT])); \
    } while (0)

static long double sign_of_gamma(long double x) {
    lgammal(x);
    errno = 0;
    return signgam;
}

static long double quotient(long double x, long double y) {
    int bits = 99;
    remquol(x, y, &bits);
    return bits;
}

static long double complex_parts(long double x, long double y) {
    long double complex z = __builtin_complex(x, 1e3000L), w = __builtin_complex(3e3000L, y);
    return isfinite(x + y) ? cimagl(z / w) : creall(z * w);
}

int main(void) {
    ONE(near, sinl); ONE(near, cosl); ONE(near, tanl); ONE(near, asinl); ONE(near, acosl); ONE(near, atanl);
    ONE(near, sinhl); ONE(near, coshl); ONE(near, tanhl); ONE(near, asinhl); ONE(near, acoshl); ONE(near, atanhl);
    ONE(near, expl); ONE(near, exp2l); ONE(near, expm1l); ONE(near, cbrtl);
    ONE(near, logl); ONE(near, log2l); ONE(near, log10l); ONE(near, log1pl);
    ONE(near, erfl); ONE(near, erfcl); ONE(near, tgammal); ONE(near, lgammal);
    TWO(near, powl); TWO(near, atan2l); TWO(near, hypotl); TWO(near, complex_parts);
    ONE(exactly, logbl); ONE(exactly, ilogbl); ONE(exactly, sign_of_gamma);
    TWO(exactly, remainderl); TWO(exactly, quotient); TWO(exactly, fdiml); TWO(exactly, nextafterl);
    puts("");
}
