// All of `std::string`, for a program that uses more of it than is built in.
namespace std {
template class allocator<CHARACTER>;
template class basic_string<CHARACTER>;
template basic_string<CHARACTER> operator+(const CHARACTER *, const basic_string<CHARACTER> &);
template basic_string<CHARACTER> operator+(CHARACTER, const basic_string<CHARACTER> &);
template basic_string<CHARACTER> operator+(const basic_string<CHARACTER> &, const basic_string<CHARACTER> &);
} // namespace std
