#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>

struct Point { int x, y; };
static std::ostream &operator<<(std::ostream &out, Point point) { return out << '(' << point.x << ", " << point.y << ')'; }

int main() {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  std::cout << "text " << std::string("string ") << Point{1, -2} << ' ' << 3u << ' ' << -4L << ' ' << short(-5) << std::endl;
  std::cout << 1.5f << ' ' << 1e100 << ' ' << 1.0L / 3 << ' ' << true << ' ' << std::boolalpha << false << '\n';
  std::cout << std::hex << 255 << ' ' << -1 << ' ' << std::showbase << std::uppercase << 255ULL << ' ' << std::oct << 8 << '\n';
  std::cout << std::dec << std::nouppercase << std::setw(6) << 42 << std::left << std::setfill('.') << std::setw(6) << "ab";
  std::cout << std::internal << std::showpos << std::setw(6) << 7 << std::noshowpos << std::right << std::setw(3) << 'c' << '\n';
  std::cout << std::fixed << std::setprecision(2) << 3.14159 << ' ' << std::scientific << 1234.5 << std::defaultfloat << '\n';
  std::cout.put('x').write("yz\n", 3) << static_cast<void *>(nullptr) << std::flush;
  std::cerr << "to stderr " << 1 << std::endl;

  std::ostringstream built;
  built << "built " << Point{3, 4} << std::setw(30) << 2.5;
  std::cout << built.str() << ' ' << built.good() << '\n';
  built.str("");
  built << "again";
  std::cout << built.str() << '\n';

  std::istringstream fields("12,x y,,3.5");
  for (std::string field; std::getline(fields, field, ',');) std::cout << '<' << field << '>';
  std::istringstream whole("all of it\n");
  std::ostreambuf_iterator<char> out(std::cout);
  for (std::istreambuf_iterator<char> in(whole), end; in != end; ++in) *out++ = *in;
  std::stringstream both;
  both << 17 << " apples " << 0.25;
  int count;
  std::string word;
  double share;
  both >> count >> word >> share;
  std::cout << count << word << share << both.eof() << both.fail() << '\n';

  long sum = 0;
  for (long number; std::cin >> number;) sum += number;
  std::cin.clear();
  char letter;
  std::cin >> word >> letter;
  std::cout << sum << ' ' << word << ' ' << letter << ' ' << char(std::cin.peek()) << '\n';
  std::cin.ignore(100, '\n');
  while (std::getline(std::cin, word)) std::cout << '[' << word << ']';
  std::cout << std::cin.eof() << std::cin.get() << '\n';
}
