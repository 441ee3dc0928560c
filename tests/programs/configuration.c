// What `sysconf` says alike on any Linux, and owners that stay as they are.
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int names[] = {_SC_CLK_TCK, _SC_VERSION, _SC_LINE_MAX, _SC_IOV_MAX, _SC_GETPW_R_SIZE_MAX, _SC_HOST_NAME_MAX, -1, 9999};
  for (int index = 0; index < sizeof names / sizeof *names; index++) {
    errno = 0;
    long value = sysconf(names[index]);
    printf("%ld %d\n", value, errno);
  }
  printf("%d\n", sysconf(_SC_SIGSTKSZ) >= sysconf(_SC_MINSIGSTKSZ) && sysconf(_SC_MINSIGSTKSZ) >= 2048);
  FILE *file = tmpfile();
  printf("%d %d %d\n", fchown(fileno(file), getuid(), -1), fchown(99, -1, -1), chown("missing", -1, -1));
  fclose(file);
}
