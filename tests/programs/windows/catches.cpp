// Handlers by value, by a reference to a later base and for everything, with cleanups on the way.
extern "C" int printf(const char *, ...);

struct First { int first; };
struct Second { int second; };
struct Both : First, Second {};

struct Guard {
  int number;
  ~Guard() { printf("undo %d\n", number); }
};

static void fail(int kind) {
  Guard guard{kind};
  switch (kind) {
  case 0: throw 5;
  case 1: throw Both{{1}, {2}};
  case 2: throw "text";
  default: throw 1.5;
  }
}

int main() {
  for (int kind = 0; kind < 4; kind++) {
    try {
      try {
        fail(kind);
      } catch (int number) {
        printf("int %d\n", number);
        throw;
      } catch (Second &caught) {
        printf("second %d\n", caught.second);
      } catch (const char *text) {
        printf("%s\n", text);
      }
    } catch (...) {
      printf("any\n");
    }
  }
}
