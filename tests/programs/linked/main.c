#include <stdio.h>

extern int counter;
extern const char *const names[];
int bump(void);
extern int absent(void) __attribute__((weak));

static int own(void) { return 1; }
__attribute__((weak)) const char *greeting(void) { return "weak"; }
__attribute__((constructor)) static void start(void) { counter += 100; }

int main(void) {
  int bumped = bump();
  printf("%d %d %d %s %s %d\n", bumped, counter, own(), greeting(), names[1], absent == NULL);
}
