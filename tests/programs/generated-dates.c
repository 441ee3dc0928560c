// The calendar on generated moments and formats, and the generators of random numbers.
#include "generate.h"
#include <time.h>

static void show(const struct tm *date) {
  printf("%d-%d-%d %d:%d:%d %d %d %d %ld %s\n", date->tm_year, date->tm_mon, date->tm_mday, date->tm_hour, date->tm_min,
         date->tm_sec, date->tm_wday, date->tm_yday, date->tm_isdst, date->tm_gmtoff, date->tm_zone);
}

int main(void) {
  setenv("TZ", "UTC", 1);
  for (int round = 0; round < ROUNDS; round++) {
    time_t moment = below(4) ? number() % 5000000000 : number();
    errno = 0;
    struct tm *date = below(2) ? gmtime(&moment) : localtime(&moment);
    if (!date) {
      printf("%ld %d\n", moment, errno);
      continue;
    }
    show(date);
    for (int count = 0; count < 3 && abs(date->tm_year) < 800; count++) {
      char format[16], text[64];
      const char *flag = PICK("", "", "", "_", "-", "0", "^", "#"), *width = PICK("", "", "", "1", "6");
      sprintf(format, "%%%s%s%c", flag, width, "aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYZ%"[below(39)]);
      size_t length = strftime(text, sizeof text, format, date);
      printf("%s [%.*s]\n", format, (int)length, text);
    }
    struct tm loose = {below(200) - 70, below(200) - 70, below(60) - 9, below(90) - 20, below(40) - 14, below(400) - 100};
    loose.tm_isdst = below(3) - 1;
    char seconds[32];
    strftime(seconds, sizeof seconds, "%s", &loose), puts(seconds);
    moment = below(2) ? mktime(&loose) : timegm(&loose);
    show(&loose);
    char text[64];
    strftime(text, sizeof text, "%s %z %Ey %OH", &loose);
    printf("%s %s", text, below(2) ? ctime(&moment) : asctime(&loose));
  }
  for (int round = 0; round < 20; round++) {
    unsigned seed = bits();
    unsigned short parts[] = {seed, seed >> 9, round};
    srand(seed);
    srand48(seed);
    printf("%d %d %a ", rand(), rand_r(&seed), erand48(parts));
    printf("%ld ", lrand48());
    printf("%ld\n", mrand48());
  }
}
