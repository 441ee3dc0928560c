/* Checks a multiplier for division by 10 on every input. It is an argument, so that the loop is not optimized away. */
#include <stdint.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  uint64_t multiplier = (uint32_t)strtoull(arguments[count - 1], NULL, 10);
  uint32_t x = 0, differences = 0;
  do differences |= x / 10 ^ (uint32_t)(x * multiplier >> 35);
  while (++x);
  return differences != 0;
}
