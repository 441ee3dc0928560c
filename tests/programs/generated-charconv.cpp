// The shortest digits of generated numbers, and reading them back.
#include "generate.h"
#include <charconv>

int main() {
  using std::chars_format;
  for (int round = 0; round < ROUNDS / 5; round++) {
    double value = below(2) ? number() : number() / 1e9;
    chars_format format = (chars_format[]){chars_format::fixed, chars_format::scientific, chars_format::general}[below(3)];
    char text[64], *limit = text + sizeof text;
    char *end = below(3)   ? std::to_chars(text, limit, value, format).ptr
                : below(2) ? std::to_chars(text, limit, float(value)).ptr
                           : std::to_chars(text, limit, value, format, below(9)).ptr;
    double back = 0;
    auto read = std::from_chars(text, end, back, below(2) ? format : chars_format::fixed);
    printf("%.*s %a %td %d\n", int(end - text), text, back, read.ptr - text, int(read.ec));
  }
}
