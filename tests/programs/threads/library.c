// The rest of POSIX threads. With BROKEN, one thread writes under a lock that it took to read.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 3 };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static pthread_barrier_t barrier;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static sem_t done;
static int starts, destroyed, serial, table, slots[THREADS], late;
static _Thread_local int own = 7;

static void destroy(void *value) {
  pthread_mutex_lock(&nested);
  pthread_mutex_lock(&nested);
  destroyed += *(int *)value;
  pthread_mutex_unlock(&nested);
  pthread_mutex_unlock(&nested);
  free(value);
}

static void start(void) {
  starts++;
  pthread_key_create(&key, destroy);
}

static void *work(void *slot) {
  int index = (int *)slot - slots;
  pthread_once(&once, start);
  errno = index;
  own += index;
  int *value = malloc(sizeof *value);
  *value = own;
  pthread_setspecific(key, value);

  *(int *)slot = errno + 1;
  if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) serial++;
  int next = slots[(index + 1) % THREADS];
#ifdef BROKEN
  pthread_rwlock_rdlock(&table_lock);
#else
  pthread_rwlock_wrlock(&table_lock);
#endif
  table += next;
  pthread_rwlock_unlock(&table_lock);
  pthread_rwlock_rdlock(&table_lock);
  int has_grown = table >= next;
  pthread_rwlock_unlock(&table_lock);
  pthread_exit(has_grown ? slot : NULL);
}

static void *be_late(void *unused) {
  usleep(1000);
  late = 1;
  sem_post(&done);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS], detached;
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &slots[i]);
  for (int i = 0; i < THREADS; i++) {
    void *result;
    pthread_join(threads[i], &result);
    printf("joined %d\n", result == &slots[i]);
  }
  printf("starts %d, destroyed %d, serial %d, table %d, own %d\n", starts, destroyed, serial, table, own);

  sem_init(&done, 0, 0);
  printf("empty %d\n", sem_trywait(&done) == -1 && errno == EAGAIN);
  pthread_create(&detached, NULL, be_late, NULL);
  pthread_detach(detached);
  sem_wait(&done);
  printf("late %d\n", late);

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  pthread_mutex_lock(&mutex);
  printf("busy %d\n", pthread_mutex_trylock(&mutex) == EBUSY);
  printf("timed out %d\n", pthread_cond_timedwait(&never, &mutex, &now) == ETIMEDOUT);
  pthread_mutex_unlock(&mutex);
}
