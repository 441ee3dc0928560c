// Seeded arguments for the programs that hold a family of library functions to its native results.
// Compile with -DSEED=n or -DROUNDS=n for others, or for more.
#pragma once
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SEED
#define SEED 1
#endif
#ifndef ROUNDS
#define ROUNDS 300
#endif

static unsigned long long generator = SEED;

static unsigned long long bits(void) {
  unsigned long long z = generator += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static int below(int count) { return bits() % count; }

// Of any magnitude and either sign.
static long long number(void) {
  long long value = bits();
  return value >> below(64);
}

#define PICK(...) (((const char *[]){__VA_ARGS__})[below(sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))])

// Fills a buffer with up to `most` of the pieces.
#define JOIN(buffer, most, ...)                                                                                        \
  do {                                                                                                                 \
    (buffer)[0] = 0;                                                                                                   \
    for (int left = below((most) + 1); left > 0; left--)                                                               \
      strcat(buffer, PICK(__VA_ARGS__));                                                                               \
  } while (0)

// Prints a call's result, and the error if it is negative.
#define SHOW(call)                                                                                                     \
  do {                                                                                                                 \
    errno = 0;                                                                                                         \
    long result = (call);                                                                                              \
    printf("%s = %ld, %d\n", #call, result, result < 0 ? errno : 0);                                                   \
  } while (0)
