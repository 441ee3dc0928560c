// Wide file streams, and the classes of wide characters, in both locales.
#include <cstdio>
#include <fstream>
#include <locale>

static void use(const std::locale &chosen, const std::wstring &text) {
  std::wofstream out;
  out.imbue(chosen);
  out.open("wide.txt");
  out << text << std::endl;
  std::printf("written %d:", out.good());
  if (out.good())
    out.close();
  else
    try {
      out.close();
    } catch (const std::exception &) {
      std::printf(" thrown");
    }

  std::wifstream in;
  in.imbue(chosen);
  in.open("wide.txt");
  for (wchar_t letter; in.get(letter);)
    std::printf(" %x@%d", letter, int(in.tellg()));
  std::printf("\n");
  for (wchar_t letter : text)
    std::printf("%d%d %x ", std::isalpha(letter, chosen), std::ispunct(letter, chosen), std::toupper(letter, chosen));
  std::printf("\n");
}

int main() {
  for (const char *name : {"C", "C.UTF-8"})
    for (const wchar_t *text : {L"ab 1!", L"é€\U0001F600z"})
      use(std::locale(name), text);
}
