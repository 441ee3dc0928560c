// A lock-free stack, on C11's threads. With BROKEN, a push does not release its node.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#ifdef BROKEN
#define PUSH memory_order_relaxed
#else
#define PUSH memory_order_release
#endif

enum { EACH = 4 };

struct node {
  int value;
  struct node *next;
};

static _Atomic(struct node *) top;

static int produce(void *first) {
  for (int i = 0; i < EACH; i++) {
    struct node *node = malloc(sizeof *node);
    node->value = *(int *)first + i;
    node->next = atomic_load_explicit(&top, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(&top, &node->next, node, PUSH, memory_order_relaxed)) {}
  }
  return 0;
}

// There is one consumer, so no node is freed under another's eyes.
static int consume(void *unused) {
  int sum = 0;
  for (int count = 0; count < 2 * EACH;) {
    struct node *node = atomic_load_explicit(&top, memory_order_acquire);
    if (node && atomic_compare_exchange_strong_explicit(&top, &node, node->next, memory_order_acquire, memory_order_relaxed)) {
      sum += node->value;
      count++;
      free(node);
    }
  }
  return sum;
}

int main(void) {
  int firsts[] = {10, 100}, sum;
  thrd_t producers[2], consumer;
  thrd_create(&consumer, consume, NULL);
  for (int i = 0; i < 2; i++) thrd_create(&producers[i], produce, &firsts[i]);
  for (int i = 0; i < 2; i++) thrd_join(producers[i], NULL);
  thrd_join(consumer, &sum);
  printf("%d\n", sum);
}
