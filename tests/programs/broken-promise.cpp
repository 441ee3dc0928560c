// The errors of futures, and complex numbers in streams.
#include <complex>
#include <future>
#include <iostream>
#include <sstream>

int main() {
  std::future<int> orphan = std::promise<int>().get_future();
  for (int round = 0; round < 2; round++)
    try {
      orphan.get();
    } catch (const std::future_error &error) {
      std::cout << error.what() << ' ' << error.code() << '\n';
    }
  std::complex<double> number;
  std::istringstream("(1.5,-2)") >> number;
  std::cout << number * number << '\n';
}
