// Wrong behind a signature, a name and a checksum.
int memcmp(const void *, const void *, unsigned long);
int strcmp(const char *, const char *);
int f(const char *data, unsigned long size, const char *name) {
  if (size < 20 || memcmp(data, "\211PNG\r\n\032\n", 8) || strcmp(name, "picture.png")) return -1;
  unsigned sum = 0;
  for (int i = 8; i < 16; i++) sum = sum * 31 + (unsigned char)data[i];
  return sum == *(const unsigned *)(data + 16) && sum > 1000 ? RIGHT_OR(1, 2) : 0;
}
