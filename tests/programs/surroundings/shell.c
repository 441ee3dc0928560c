// Obeys one command from each line of its input, and answers at once.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  char command[16], path[256], text[256];
  while (printf("> "), scanf("%15s %255s", command, path) == 2) {
    FILE *file;
    errno = 0;
    strcpy(text, "done");
    if (!strcmp(command, "read") && (file = fopen(path, "r")))
      fgets(text, sizeof text, file), fclose(file);
    if (!strcmp(command, "append") && (file = fopen(path, "a")))
      fputs("more", file), fclose(file);
    if (!strcmp(command, "remove"))
      unlink(path);
    if (!strcmp(command, "mkdir"))
      mkdir(path, 0777);
    if (!strcmp(command, "hide"))
      chmod(path, 0700);
    if (!strcmp(command, "link"))
      symlink(path, "made-link");
    if (!strcmp(command, "get"))
      strcpy(text, getenv(path) ? getenv(path) : "unset");
    puts(errno ? strerror(errno) : text);
  }
}
