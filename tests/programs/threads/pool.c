// A pool of workers that take jobs from a queue. With BROKEN, they add up their results without the lock.
#include <pthread.h>
#include <stdio.h>

enum { WORKERS = 3, JOBS = 12 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static int queue[JOBS], added, taken, is_closed;
static long total;

static void *work(void *unused) {
  for (;;) {
    pthread_mutex_lock(&lock);
    while (taken == added && !is_closed) pthread_cond_wait(&has_work, &lock);
    int job = taken < added ? queue[taken++] : 0;
    pthread_mutex_unlock(&lock);
    if (job == 0) return NULL;
#ifdef BROKEN
    total += job * job;
#else
    pthread_mutex_lock(&lock);
    total += job * job;
    pthread_mutex_unlock(&lock);
#endif
  }
}

int main(void) {
  pthread_t workers[WORKERS];
  for (int i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, work, NULL);
  for (int job = 1; job <= JOBS; job++) {
    pthread_mutex_lock(&lock);
    queue[added++] = job;
    is_closed = job == JOBS;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&has_work);
  }
  pthread_cond_broadcast(&has_work);
  for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
  printf("%ld\n", total);
}
