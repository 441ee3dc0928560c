/* Loops that become vector code, products of floats, and 128-bit arithmetic. */
int printf(const char *, ...);
#define N 48
static float a[N][N], b[N][N], c[N][N];
static unsigned char pixels[4096];

static __attribute__((noinline)) void multiply(float (*restrict out)[N], const float (*restrict x)[N], const float (*restrict y)[N]) {
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++) out[i][j] += x[i][k] * y[k][j];
}

static __attribute__((noinline)) unsigned brighten(unsigned char *bytes, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++) {
    int value = bytes[i] * 5 / 4 + 1;
    sum += bytes[i] = value > 255 ? value - 200 : value;
  }
  return sum;
}

static unsigned long long power(unsigned long long base, unsigned long long exponent, unsigned long long modulus) {
  unsigned long long result = 1;
  for (; exponent; exponent >>= 1, base = (unsigned __int128)base * base % modulus)
    if (exponent & 1) result = (unsigned __int128)result * base % modulus;
  return result;
}

int main(void) {
  unsigned long long total = 0;
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = i % 7, b[i / N][i % N] = i % 5, pixels[i] = i;
  for (int round = 0; round < SCALE; round++) {
    multiply(c, a, b);
    for (int i = 0; i < 20; i++) total += brighten(pixels, sizeof pixels);
    for (int i = 0; i < 100; i++) total += power(total, 0xfedcba9876543211, 0xffffffffffffffc5) >> 40;
  }
  printf("%d %d\n", (int)(total % 1000000007), (int)c[5][7]);
  return 0;
}
