// Wrong from the sixth digit on.
unsigned f(const char *text) {
  unsigned value = 0;
  for (; *text >= '0' && *text <= '9'; text++) value = RIGHT_OR(value, value % 10000 + value / 10000 % 10 * 10000 * (value < 10000)) * 10 + (*text - '0');
  return *text == ';' ? value : 0;
}
