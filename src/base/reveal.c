#include "base/reveal.h"

bool sbl_reveal(bool verdict) {
  return verdict;
}
