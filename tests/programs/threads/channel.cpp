// A channel, shared pointers and futures. With BROKEN, a sender does not take the lock.
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

class Channel {
  std::mutex lock;
  std::condition_variable has_item;
  std::deque<int> items;

public:
  void send(int item) {
#ifndef BROKEN
    std::lock_guard<std::mutex> guard(lock);
#endif
    items.push_back(item);
    has_item.notify_one();
  }

  int receive() {
    std::unique_lock<std::mutex> guard(lock);
    has_item.wait(guard, [this] { return !items.empty(); });
    int item = items.front();
    items.pop_front();
    return item;
  }
};

static std::atomic<int> farewells;

struct Guest {
  int factor = 2;
  ~Guest() { farewells++; }
};

static int twice(int number) {
  static const std::vector<int> offsets(1, 0);
  thread_local Guest guest;
  return guest.factor * number + offsets[0];
}

int main() {
  auto channel = std::make_shared<Channel>();
  std::once_flag once;
  int greetings = 0;
  std::vector<std::thread> senders;
  for (int first : {1, 10}) {
    senders.emplace_back([=, &once, &greetings] {
      std::call_once(once, [&] { greetings++; });
      for (int i = 0; i < 3; i++) channel->send(twice(first + i));
    });
  }
  auto sum = std::async(std::launch::async, [channel] {
    int sum = 0;
    for (int i = 0; i < 6; i++) sum += channel->receive();
    return sum;
  });
  for (auto &sender : senders) sender.join();
  std::printf("%d, %d greeting, %d farewells\n", sum.get(), greetings, farewells.load());

  auto failure = std::async(std::launch::async, []() -> int { throw std::runtime_error("thrown"); });
  try {
    failure.get();
  } catch (const std::runtime_error &error) {
    std::puts(error.what());
  }
}
