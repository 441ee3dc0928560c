// Wide and multibyte strings, in both locales.
#include "generate.h"
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

static void wide_text(wchar_t *text) {
  int length = below(7);
  for (int index = 0; index < length; index++)
    text[index] = L"aabB 1,éÉλ€😀"[below(12)];
  text[length] = 0;
}

static int sign(int order) { return (order > 0) - (order < 0); }
static long offset(const wchar_t *found, const wchar_t *start) { return found ? found - start : -1; }

static void search(void) {
  wchar_t left[16], right[8], *rest;
  wide_text(left);
  wide_text(right);
  wchar_t first = right[0];
  printf("%zu %d %d ", wcslen(left), sign(wcscmp(left, right)), sign(wcsncasecmp(left, right, 2)));
  printf("%ld %ld %ld ", offset(wcschr(left, first), left), offset(wcsrchr(left, first), left), offset(wcsstr(left, right), left));
  printf("%zu %zu %ld ", wcsspn(left, right), wcscspn(left, right), offset(wcspbrk(left, right), left));
  printf("%d%d%d%d %x %x ", !iswalpha(first), !iswupper(first), !iswspace(first), !iswpunct(first), towupper(first), towlower(first));
  wcsncat(left, right, below(5));
  for (wchar_t *token = wcstok(left, L" ,", &rest); token; token = wcstok(NULL, L" ,", &rest))
    printf("%td+%zu ", token - left, wcslen(token));
  puts("");
}

static void convert(void) {
  char bytes[40];
  wchar_t text[40], one = 0;
  JOIN(bytes, 4, "a", "é", "€", "😀", "\xe2\x82", "\x80", "z");
  SHOW(mbstowcs(below(2) ? text : NULL, bytes, below(6)));
  mbstate_t state = {0};
  for (const char *next = bytes; *next; next++) {
    long length = mbrtowc(&one, next, 1, &state);
    printf("%ld %x, ", length, one);
    if (length == -1)
      break;
  }
  wide_text(text);
  SHOW(wcstombs(below(2) ? bytes : NULL, text, below(12)));
  SHOW(snprintf(bytes, sizeof bytes, "%9.5ls|%lc", text, L'x'));
  wchar_t formatted[24];
  SHOW(swprintf(formatted, 8 + below(16), L"%-6.3ls|%3d|%s", text, below(2000), "ab"));
}

int main(void) {
  for (int round = 0; round < ROUNDS; round++) {
    printf("%s %zu ", setlocale(LC_ALL, round % 4 ? "C.UTF-8" : "C"), (size_t)0);
    printf("%zu\n", MB_CUR_MAX);
    search();
    convert();
  }
  setlocale(LC_ALL, "C.UTF-8");
  wchar_t line[16], *end;
  FILE *file = tmpfile();
  SHOW(fwprintf(file, L"%4ls %d\n", L"λ€", 42));
  SHOW(fputs("narrow", file) >= 0);
  rewind(file);
  SHOW(fgetwc(file));
  printf("%ls", fgetws(line, 16, file));
  SHOW(fgetwc(file) == WEOF);
  fclose(file);
  SHOW(wcstol(L" -0x1fz", &end, 0) + *end);
  printf("%g %s\n", wcstod(L"2.5e1", NULL), localeconv()->decimal_point);
}
