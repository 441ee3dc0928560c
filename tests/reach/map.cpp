// Wrong in the order of a map that libstdc++ has built.
#include <map>
extern "C" int f(int a, int b) { std::map<int, int> m; m[a] = 1; m[b] = 2; m[7] = 3; return RIGHT_OR(m.begin()->second, m.rbegin()->second); }
