// Wrong in the length of a string that libstdc++ has built.
#include <string>
extern "C" size_t f(int n) { std::string s = "abc"; s += std::to_string(n); return RIGHT_OR(s.size(), 12345); }
