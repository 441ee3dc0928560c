#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
  if (!fopen("notes.txt", "r")) perror("notes.txt");
  FILE *file = fopen("notes.txt", "w");
  for (int i = 1; i <= 3; i++) fprintf(file, "line %d\n", i);
  printf("%ld ", ftell(file));
  fclose(file);

  file = fopen("notes.txt", "a+");
  fputs("end", file);
  rewind(file);
  char text[32] = "";
  for (int number; fscanf(file, "line %d\n", &number) == 1;) printf("%d ", number);
  size_t count = fread(text, 1, sizeof text, file);
  printf("%zu %s %d %d\n", count, text, feof(file), ferror(file));
  fseek(file, -5, SEEK_END);
  printf("%c %d\n", fgetc(file), feof(file));
  fclose(file);

  int numbers[] = {1, 2, 3, 4}, copy[4];
  file = tmpfile();
  fwrite(numbers, sizeof *numbers, 4, file);
  fseek(file, sizeof *numbers, SEEK_SET);
  count = fread(copy, sizeof *copy, 4, file);
  printf("%zu %d\n", count, copy[2]);
  fclose(file);

  rename("notes.txt", "moved.txt");
  int descriptor = open("moved.txt", O_RDWR);
  struct stat status;
  fstat(descriptor, &status);
  lseek(descriptor, 5, SEEK_SET);
  printf("%ld %zd ", (long)status.st_size, write(descriptor, "9", 1));
  lseek(descriptor, 0, SEEK_SET);
  printf("%.*s", (int)read(descriptor, text, 7), text);
  close(descriptor);
  printf("%d ", remove("moved.txt"));
  int missing = open("moved.txt", O_RDONLY);
  printf("%d %s\n", missing, strerror(errno));
  fflush(stdout);
  return write(STDOUT_FILENO, "direct\n", 7);
}
