#include <algorithm>
#include <cstdio>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

static void show(const std::string &text) { std::printf("[%s] %zu/%zu\n", text.c_str(), text.size(), text.capacity()); }

static void strings() {
  std::string text = "hello", copy(text), part(text, 1, 3), empty;
  show(text + ", " + part + '!' + std::string(20, '.'));
  text.append(" wide world").append(copy, 1, 2).append(2, '?').push_back('!');
  show(text.insert(0, "oh, ").insert(3, text).erase(8, 10).replace(2, 5, "--").replace(0, 1, 3, 'O'));
  std::printf("%zd %zd %zd %zd ", text.find("wor"), text.find('o', 9), text.rfind("l"), text.find(empty, 99));
  std::printf("%zd %zd ", text.find_first_of("aeiou"), text.find_last_of(copy));
  std::printf("%zd %zd\n", text.find_first_not_of('O'), text.find_last_not_of("?!"));
  std::printf("%d %d %d %d\n", text < copy, copy == "hello", copy.compare(1, 3, part), part.compare("elk") > 0);
  copy.swap(text);
  empty = std::move(copy);
  text.resize(8, '_');
  text.reserve(100);
  show(text), show(empty.substr(4, 9));
  text.shrink_to_fit();
  std::reverse(text.begin(), text.end());
  text.erase(text.begin() + 1);
  text.insert(text.end(), {'a', 'b'});
  text.pop_back();
  text[0] = text.back();
  show(text), show(part.assign(empty.begin(), empty.begin() + 6)), show(part = "a literal of some length");
  show(std::to_string(-std::stoi("123") * 2) + std::to_string(std::stod("1.5")));
  for (auto attempt : {+[] { std::string("ab").at(2); }, +[] { (void)std::string("ab").substr(3); }, +[] { std::stoi("x"); }})
    try {
      attempt();
    } catch (const std::logic_error &error) {
      std::puts(error.what());
    }
}

int main() {
  strings();
  std::vector<int> numbers;
  for (unsigned state = 1; numbers.size() < 300;) numbers.push_back((state = state * 1103515245 + 12345) >> 16 & 127);

  std::map<int, int> counts;
  std::multiset<int> bag(numbers.begin(), numbers.end());
  std::unordered_map<std::string, int> names;
  for (int number : numbers) {
    if (++counts[number] == 3) counts.erase(counts.lower_bound(number / 2));
    bag.erase(number ^ 1);
    names["n" + std::to_string(number % 70)] += number;
  }
  for (auto [number, count] : counts) std::printf("%d*%d ", number, count);
  for (auto item = bag.rbegin(); item != bag.rend(); ++item) std::printf("%d ", *item);
  for (auto &[name, sum] : names) std::printf("%s=%d ", name.c_str(), sum);
  std::printf("%zu ", names.bucket_count());
  names.reserve(1000);
  std::printf("%zu\n", names.bucket_count());

  std::list<int> list(numbers.begin(), numbers.begin() + 9), other{1000, 2000};
  list.sort();
  list.splice(std::next(list.begin()), other);
  list.reverse();
  list.swap(other);
  other.pop_front();
  std::deque<int> queue(other.begin(), other.end());
  std::sort(numbers.begin(), numbers.end(), std::greater<>());
  queue.push_front(numbers.at(5));
  for (int number : queue) std::printf("%d ", number);

  auto shared = std::make_shared<std::string>("shared");
  std::weak_ptr<std::string> weak = shared;
  std::function<size_t()> length = [shared, owned = std::string(30, 'x')] { return shared->size() + owned.size(); };
  std::printf("%zu %ld\n", length(), weak.use_count());
}
