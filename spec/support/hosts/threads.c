// Usage: threads SCRIPT
// Runs SCRIPT on 8 threads at once, each with a Lua state of its own and its number as the argument.
#include "host.h"

#include <pthread.h>

enum { THREADS = 8 };

typedef struct {
  pthread_t thread;
  pthread_barrier_t *start;
  const char *script;
  int number;
} Worker;

static void *work(void *context) {
  const Worker *worker = context;
  pthread_barrier_wait(worker->start);
  host_run_in_new_state(worker->script, worker->number);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_barrier_t start;
  if (argc != 2 || pthread_barrier_init(&start, NULL, THREADS) != 0) return EXIT_FAILURE;
  Worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (Worker){.start = &start, .script = argv[1], .number = i + 1};
    if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) abort();
  }
  for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
  return EXIT_SUCCESS;
}
