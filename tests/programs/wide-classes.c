// The classes and cases of characters, as a checksum for each 256. Unicode has changed some in the blocks left out.
#include <locale.h>
#include <stdio.h>
#include <wctype.h>

int main(void) {
  int (*classes[])(wint_t) = {iswupper, iswlower, iswalpha, iswspace, iswprint, iswgraph, iswblank, iswcntrl, iswpunct};
  setlocale(LC_ALL, "C.UTF-8");
  for (wint_t *block = (wint_t[]){0, 1, 5, 6, 0x1f, 0x20, 0x21, 0x30, WEOF}; *block != WEOF; block++) {
    unsigned sum = 0;
    for (wint_t code = *block << 8; code >> 8 == *block; code++) {
      unsigned bits = 0;
      for (int class = 0; class < 9; class++)
        bits = bits * 2 + !!classes[class](code);
      sum = ((sum * 31 + bits) * 31 + towupper(code)) * 31 + towlower(code);
    }
    printf("%x %x\n", *block, sum);
  }
}
