// Uses an object long after it was freed.
#include <stdlib.h>

static int *make(void) { return calloc(3, sizeof(int)); }
static void drop(int *numbers) { free(numbers); }

static void churn(void) {
  for (int round = 0; round < 3000; round++)
    free(malloc(1));
}

int main(void) {
  churn();
  int *numbers = make();
  churn();
  drop(numbers);
  churn();
  return numbers[1];
}
