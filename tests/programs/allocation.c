#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *next; int value; };

int main(void) {
  struct node *list = NULL;
  for (int i = 0; i < 200; i++) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){list, i * i};
    list = node;
  }
  long sum = 0;
  while (list) {
    struct node *next = list->next;
    sum += list->value;
    free(list);
    list = next;
  }
  printf("%ld\n", sum);

  // Pointers keep their objects when `realloc` moves them.
  char **words = NULL;
  for (int i = 0; i < 20; i++) {
    words = realloc(words, (i + 1) * sizeof *words);
    words[i] = i % 2 ? strdup("odd") : strndup("evenly", 4);
  }
  for (int i = 0; i < 20; i++) {
    fputs(words[i], stdout);
    free(words[i]);
  }
  free(words);
  free(NULL);

  int *zeros = calloc(1000, sizeof *zeros);
  void *wide = aligned_alloc(256, 512), *paged;
  int status = posix_memalign(&paged, 4096, 10);
  printf("\n%d %d %d %d\n", zeros[999], (int)((uintptr_t)wide % 256), status, (int)((uintptr_t)paged % 4096));
  printf("%d\n", posix_memalign(&paged, 3, 10) == EINVAL);
  free(zeros), free(wide), free(paged);

  volatile size_t huge = SIZE_MAX / 2 + 1;
  void *volatile none = malloc(huge);
  void *volatile overflowing = calloc(huge, 4);
  printf("%d %d\n", none == NULL, overflowing == NULL);

  int count = sum % 7 + 3, squares[count];
  for (int i = 0; i < count; i++) squares[i] = i * i;
  return squares[count - 1];
}
