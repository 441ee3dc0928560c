// Handlers, blocked signals, jumps out of a handler, and a handler for `abort`.
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static sigjmp_buf back;
static volatile sig_atomic_t depth;

static void nested(int number) {
  printf("enter %d\n", number);
  if (++depth == 1)
    raise(number);
  puts("leave");
}

static void informed(int number, siginfo_t *information, void *context) {
  printf("%d %d %d %d", number, information->si_signo, information->si_code, information->si_pid == getpid());
  printf(" %d\n", !((ucontext_t *)context)->uc_link);
}

static void jump(int number) { siglongjmp(back, number); }
static void quick(void) { puts("quick"), fflush(stdout); }
static void aborted(int number) { quick_exit(number); }

int main(void) {
  printf("%d\n", signal(SIGUSR1, nested) == SIG_DFL);
  raise(SIGUSR1);
  printf("%d\n", signal(SIGUSR1, SIG_IGN) == nested);
  raise(SIGUSR1);
  raise(SIGCHLD);
  printf("%d ", signal(SIGKILL, nested) == SIG_ERR);
  printf("%d\n", errno);

  struct sigaction action = {.sa_sigaction = informed, .sa_flags = SA_SIGINFO | SA_RESETHAND};
  sigaction(SIGTERM, &action, NULL);
  sigset_t set, old;
  sigemptyset(&set);
  sigaddset(&set, SIGTERM);
  sigprocmask(SIG_BLOCK, &set, &old);
  kill(getpid(), SIGTERM);
  sigpending(&set);
  printf("pending %d\n", sigismember(&set, SIGTERM));
  sigprocmask(SIG_SETMASK, &old, NULL);
  sigaction(SIGTERM, NULL, &action);
  printf("reset %d\n", action.sa_handler == SIG_DFL);

  action = (struct sigaction){.sa_sigaction = informed, .sa_flags = SA_SIGINFO};
  sigfillset(&action.sa_mask);
  sigprocmask(SIG_BLOCK, &action.sa_mask, &old);
  for (int *number = (int[]){SIGHUP, 40, 0}; *number; number++)
    sigaction(*number, &action, NULL), kill(getpid(), *number), raise(*number), raise(*number);
  sigprocmask(SIG_SETMASK, &old, NULL);

  signal(SIGUSR2, jump);
  for (volatile int round = 0; round < 2; round++)
    if (sigsetjmp(back, 1))
      puts("jumped");
    else
      raise(SIGUSR2);

  struct rusage usage;
  printf("%d\n", getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_utime.tv_usec < 1000000 && usage.ru_maxrss >= 0);
  at_quick_exit(quick);
  signal(SIGABRT, aborted);
  abort();
}
