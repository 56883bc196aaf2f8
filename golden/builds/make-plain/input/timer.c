/* C, and not C++. */
int ticks(void) {
  int new = 0;
  return new;
}
