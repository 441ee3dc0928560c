/* Allocation, strings, structs by value and callbacks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { struct entry *next; char *key; long count; };
struct box { double low[2], high[2]; char kind; };

static unsigned state = 1;
static unsigned draw(void) { return (state = state * 1664525u + 1013904223u) >> 8; }

static __attribute__((noinline)) struct entry *find(struct entry **table, const char *key) {
  unsigned hash = 5381;
  for (const char *at = key; *at; at++) hash = hash * 33 ^ (unsigned char)*at;
  struct entry **slot = &table[hash % 512];
  while (*slot && strcmp((*slot)->key, key)) slot = &(*slot)->next;
  if (!*slot) {
    *slot = calloc(1, sizeof **slot);
    (*slot)->key = strcpy(malloc(strlen(key) + 1), key);
  }
  return *slot;
}

__attribute__((noinline)) struct box widen(struct box box, double by) {
  for (int i = 0; i < 2; i++) box.low[i] -= by, box.high[i] += by;
  return box;
}

static int ascending(const void *a, const void *b) { return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b); }

int main(void) {
  long total = 0;
  for (int round = 0; round < SCALE; round++) {
    struct entry *table[512] = {0};
    struct box box = {{0, 0}, {1, 1}, 'b'};
    long counts[1000];
    int used = 0;
    for (int i = 0; i < 4000; i++) {
      char key[4] = {'a' + draw() % 10, 'a' + draw() % 10, 'a' + draw() % 10, 0};
      find(table, key)->count++;
      box = widen(box, 0.5);
    }
    for (int i = 0; i < 512; i++)
      for (struct entry *entry = table[i], *next; entry; entry = next) {
        counts[used++] = entry->count;
        next = entry->next;
        free(entry->key);
        free(entry);
      }
    qsort(counts, used, sizeof *counts, ascending);
    total += counts[used / 2] + counts[used - 1] + (long)box.high[1];
  }
  printf("%ld\n", total);
  return 0;
}
