// Standard containers, sorting, virtual calls and smart pointers.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <queue>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual long area() const = 0;
};
struct Square : Shape {
  long side;
  explicit Square(long side) : side(side) {}
  long area() const override { return side * side; }
};
struct Rectangle : Shape {
  long width, height;
  Rectangle(long width, long height) : width(width), height(height) {}
  long area() const override { return width * height; }
};

struct Edge { int to; long length; };

static unsigned state = 1;
static unsigned draw() { return (state = state * 1664525u + 1013904223u) >> 8; }

__attribute__((noinline)) std::vector<long> distances(const std::vector<std::vector<Edge>> &graph) {
  using Item = std::pair<long, int>;
  std::vector<long> best(graph.size(), 1L << 40);
  std::priority_queue<Item, std::vector<Item>, std::greater<Item>> pending;
  for (pending.push({0, 0}); !pending.empty();) {
    auto [distance, node] = pending.top();
    pending.pop();
    if (distance >= best[node]) continue;
    best[node] = distance;
    for (const Edge &edge : graph[node]) pending.push({distance + edge.length, edge.to});
  }
  return best;
}

int main() {
  long total = 0;
  for (int round = 0; round < SCALE; round++) {
    std::vector<std::unique_ptr<Shape>> shapes;
    for (int i = 0; i < 1000; i++) {
      if (draw() % 2) shapes.push_back(std::make_unique<Square>(draw() % 100));
      else shapes.push_back(std::make_unique<Rectangle>(draw() % 100, i % 50));
    }
    std::sort(shapes.begin(), shapes.end(), [](auto &a, auto &b) { return a->area() < b->area(); });
    total += shapes[shapes.size() / 2]->area();

    std::vector<std::vector<Edge>> graph(500);
    for (auto &edges : graph)
      for (int i = 0; i < 6; i++) edges.push_back({int(draw() % 500), long(draw() % 90)});
    for (long distance : distances(graph)) total += distance % 1000;
  }
  std::printf("%ld\n", total);
}
