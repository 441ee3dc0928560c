#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>
#include <typeinfo>

struct Guard {
  int id;
  ~Guard() { std::printf("~%d/%d ", id, std::uncaught_exceptions()); }
};
struct Left { virtual ~Left() { std::printf("~Left "); } int left = 1; };
struct Right { virtual ~Right() = default; int right = 2; };
struct Both : Left, Right {};
struct Custom : std::runtime_error { using runtime_error::runtime_error; };

static int attempts;
static int flaky() {
  static int value = ++attempts < 2 ? throw 5 : attempts;
  return value;
}

static void fail(int how) {
  static Both lasting;
  Guard guard{how};
  Left left, *volatile none = nullptr;
  volatile long huge = 1L << 62, negative = -1;
  switch (how) {
  case 0: throw 42;
  case 1: throw "text";
  case 2: throw Both();
  case 3: throw &lasting;
  case 4: throw Custom("custom");
  case 5: throw std::out_of_range("range");
  case 6: (void)dynamic_cast<Both &>(left); break;
  case 7: std::puts(typeid(*none).name()); break;
  case 8: std::printf("%p", (void *)new short[huge]); break;
  case 9: std::printf("%p", operator new(negative)); break;
  case 10: throw 2.5;
  default: flaky();
  }
}

int main() {
  for (int how = 0; how < 13; how++, std::puts("")) try {
      try {
        fail(how);
      } catch (std::logic_error &error) {
        std::printf("again ");
        throw;
      }
    } catch (int number) {
      std::printf("int %d", number);
    } catch (const char *text) {
      std::printf("%s", text);
    } catch (Right copy) {
      std::printf("right %d ", copy.right);
    } catch (const Right *pointer) {
      std::printf("pointer %d", pointer->right);
    } catch (const std::exception &error) {
      std::printf("%s %s", typeid(error).name(), error.what());
    } catch (...) {
      std::printf("other");
    }

  std::exception_ptr kept;
  try {
    try {
      throw Custom("inner");
    } catch (...) {
      kept = std::current_exception();
      std::throw_with_nested(std::logic_error("outer"));
    }
  } catch (const std::nested_exception &nested) {
    std::printf("%d ", nested.nested_ptr() == kept);
  }
  for (std::exception_ptr pointer : {kept, std::make_exception_ptr(std::range_error("made"))}) try {
      std::rethrow_exception(pointer);
    } catch (const std::runtime_error &error) {
      std::printf("%s ", error.what());
    }
  return flaky();
}
