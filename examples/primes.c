// Prints the sum of the primes below 1000. docs/programs.md compiles it with rllc.
#include <stdio.h>

static int is_prime(unsigned number) {
  for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      return 0;
  return 1;
}

int main(void) {
  unsigned sum = 0;
  for (unsigned number = 2; number < 1000; number++)
    if (is_prime(number))
      sum += number;
  printf("%u\n", sum);
}
