// What needs the compiled part of libstdc++: file streams, buffers and facets of the program's own, wide streams.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <random>
#include <regex>
#include <sstream>

struct shouting : std::streambuf {
  int overflow(int letter) override { return std::cout.put(std::toupper(char(letter), getloc())), letter; }
};

struct grouped : std::numpunct<char> {
  char do_thousands_sep() const override { return '\''; }
  std::string do_grouping() const override { return "\3"; }
};

static void use_files() {
  std::ofstream out("numbers.txt");
  out << 12 << ' ' << std::hex << std::showbase << 255 << ' ' << std::setprecision(3) << 3.14159 << "\nsecond line\n";
  out.close();
  std::ofstream("numbers.txt", std::ios::app) << std::boolalpha << true;

  std::ifstream in("numbers.txt");
  int first, second;
  double third;
  std::string line;
  in >> first >> std::hex >> second >> third;
  std::getline(in.ignore(100, '\n'), line);
  std::cout << first << ' ' << second << ' ' << third << " [" << line << "] " << in.tellg() << '\n';
  char part[6];
  in.seekg(0).getline(part, sizeof part);
  std::cout << part << ' ' << in.fail() << in.gcount() << '\n';
  in.clear();
  std::ifstream moved = std::move(in);
  std::cout << moved.seekg(-4, std::ios::end).rdbuf() << std::endl;

  std::fstream both("numbers.txt", std::ios::in | std::ios::out | std::ios::binary);
  both.seekp(1).write("3", 1).seekp(0);
  std::cout << std::string(std::istreambuf_iterator<char>(both), {}) << '\n';

  try {
    std::ifstream missing;
    missing.exceptions(std::ios::failbit);
    missing.open("no/such/file");
  } catch (const std::ios_base::failure &failure) {
    std::cout << failure.what() << ' ' << failure.code() << '\n';
  }
}

static void use_locales() {
  std::stringstream text;
  text.imbue(std::locale(text.getloc(), new grouped));
  text << 1234567 << " 12'34 2024-02-29";
  long good, bad;
  std::tm date = {};
  text >> good >> bad;
  std::cout << text.str() << ' ' << good << ' ' << text.fail() << ' ' << text.getloc().name() << '\n';
  text.clear();
  text >> std::get_time(&date, "%Y-%m-%d");
  std::cout << std::put_time(&date, "%A %j %b %Y") << '\n';

  std::wostringstream wide;
  wide << L"wide " << std::setw(5) << 4.5 << " narrow";
  std::wstring copy = wide.str() + L"!";
  std::cout << std::string(copy.begin(), copy.end()) << copy.find(L'4') << '\n';
}

static void use_patterns() {
  std::string text = "Ada 1815, Alan 1912";
  std::regex entry(R"((\w+) ([[:digit:]]{4}))");
  for (std::sregex_iterator match(text.begin(), text.end(), entry), end; match != end; ++match)
    std::cout << (*match)[2] << ' ';
  std::cout << std::regex_replace(text, std::regex("a", std::regex::icase), "<$&>") << '\n';
  try {
    std::regex unbalanced("(");
  } catch (const std::regex_error &error) {
    std::cout << error.code() << '\n';
  }
}

int main() {
  use_files();
  use_locales();
  use_patterns();
  shouting loud;
  std::ostream(&loud) << "quiet " << 1e10 << std::endl;
  std::random_device device;
  std::cout << (std::uniform_int_distribution<>(1, 6)(device) < 7) << '\n';
  std::string word;
  while (std::cin >> word)
    std::cerr << word.size();
}
