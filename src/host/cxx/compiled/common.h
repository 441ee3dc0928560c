// What each part starts with. Access control is off, so a part can define and reach private members.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ios>
#include <stdexcept>
#include <string>
#include <system_error>

#ifndef __GLIBCXX__
#error "these headers are not libstdc++'s"
#endif

[[noreturn]] void unsupported(const char *what) noexcept asm("__mayhap_unsupported");
