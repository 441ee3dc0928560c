#include <cstdio>
#include <vector>

static void grow(std::vector<int> &numbers) { numbers.resize(100); }

int main(int count, char **) {
  int *volatile first;
  std::vector<int> numbers(count);
  first = numbers.data();
  grow(numbers);
  std::printf("%d\n", *first);
}
