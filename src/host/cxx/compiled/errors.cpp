// Error categories, and the exceptions that carry a code.
#include <bits/regex_constants.h>
#include <bits/regex_error.h>
#include <future>

namespace std {
namespace {

// The numbers of `errno`, under two names.
struct errno_category : error_category {
  const char *own_name;
  constexpr errno_category(const char *name) : own_name(name) {}
  const char *name() const noexcept override { return own_name; }
  string message(int code) const override { return strerror(code); }
  error_condition default_error_condition(int code) const noexcept override { return {code, generic_category()}; }
};

struct stream_category : error_category {
  const char *name() const noexcept override { return "iostream"; }
  string message(int code) const override { return code == 1 ? "iostream error" : "Unknown error"; }
};

struct promise_category : error_category {
  const char *name() const noexcept override { return "future"; }
  string message(int code) const override {
    const char *texts[] = {"Future already retrieved", "Promise already satisfied", "No associated state", "Broken promise"};
    return code >= 1 && code <= 4 ? texts[code - 1] : "Unknown error";
  }
};

[[clang::no_destroy]] constinit const promise_category of_futures;
[[clang::no_destroy]] constinit const errno_category generic("generic"), of_system("system");
[[clang::no_destroy]] constinit const stream_category of_streams;

} // namespace

inline namespace _V2 {
const error_category &generic_category() noexcept { return generic; }
const error_category &system_category() noexcept { return of_system; }

error_category::~error_category() = default;
// Only code for the old ABI of strings calls it.
__cow_string error_category::_M_message(int) const { unsupported("the old ABI of `std::string`"); }
error_condition error_category::default_error_condition(int code) const noexcept { return {code, *this}; }

bool error_category::equivalent(int code, const error_condition &condition) const noexcept {
  return default_error_condition(code) == condition;
}

bool error_category::equivalent(const error_code &code, int condition) const noexcept {
  return code.category() == *this && code.value() == condition;
}
} // namespace _V2

error_condition error_code::default_error_condition() const noexcept { return category().default_error_condition(value()); }

system_error::~system_error() noexcept = default;
void __throw_system_error(int code) { throw system_error(code, generic); }

const error_category &iostream_category() noexcept { return of_streams; }
ios_base::failure::failure(const string &what, const error_code &code) : system_error(code, what) {}
ios_base::failure::failure(const char *what, const error_code &code) : system_error(code, what) {}
ios_base::failure::failure(const string &what) : system_error(io_errc::stream, what) {}
ios_base::failure::~failure() noexcept = default;
const char *ios_base::failure::what() const noexcept { return runtime_error::what(); }
void __throw_ios_failure(const char *what) { throw ios_base::failure(what); }

void __throw_ios_failure(const char *what, int code) {
  throw ios_base::failure(what, code ? error_code(code, of_system) : io_errc::stream);
}

const error_category &future_category() noexcept { return of_futures; }
future_error::~future_error() noexcept = default;
const char *future_error::what() const noexcept { return logic_error::what(); }
void __throw_future_error(int code) { throw future_error(future_errc(code)); }

regex_error::regex_error(regex_constants::error_type code) : regex_error(code, "Invalid regular expression") {}
regex_error::~regex_error() noexcept = default;
void __throw_regex_error(regex_constants::error_type code) { throw regex_error(code); }

} // namespace std
