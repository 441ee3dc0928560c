#include <cstdint>
#include <cstdio>
#include <new>
#include <typeinfo>

struct Noisy {
  const char *name;
  Noisy(const char *name = "element") : name(name) { std::printf("+%s ", name); }
  ~Noisy() { std::printf("-%s ", name); }
};

Noisy global("global");
thread_local Noisy per_thread("thread");

static const char *once() {
  static Noisy local("local");
  return local.name;
}

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const = 0;
};
struct Named {
  virtual ~Named() = default;
  const char *name = "named";
};
struct Rectangle : virtual Shape { int sides() const override { return 4; } };
struct Rhombus : virtual Shape { int angle = 60; };
struct Square : Rectangle, Rhombus, Named {};
struct Hidden : Rectangle, private Named {};
struct alignas(128) Line { char bytes[128]; };

int main() {
  std::printf("%s ", once());
  std::printf("%s ", once());
  std::printf("%s\n", per_thread.name);
  delete[] new Noisy[3];
  delete new (std::nothrow) Noisy("single");
  Line *line = new Line;
  std::printf("%d\n", int(reinterpret_cast<std::uintptr_t>(line) % 128));
  delete line;

  for (Shape *volatile shape : (Shape *[]){new Rectangle, new Square, new Hidden}) {
    Named *named = dynamic_cast<Named *>(shape);
    Rhombus *rhombus = dynamic_cast<Rhombus *>(shape);
    std::printf("%s %d %s %d ", typeid(*shape).name(), shape->sides(), named ? named->name : "-", rhombus ? rhombus->angle : 0);
    std::printf("%d %d\n", typeid(*shape) == typeid(Square), dynamic_cast<void *>(shape) == shape);
    delete shape;
  }
  int (Shape::*volatile method)() const = &Shape::sides;
  std::printf("%d %s %s\n", (Square().*method)(), typeid(int).name(), typeid(const char *).name());
}
