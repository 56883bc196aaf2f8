// Double-precision arithmetic in the directed modes, which no wider type can stand in for.
#include <cfenv>

#include "ptx/floats.h"

namespace porter::ptx {

f64 directed(Operation operation, Round mode, f64 first, f64 second, f64 third) {
  // Being volatile keeps the arithmetic between the changes of mode.
  const volatile f64 a = first, b = second, c = third;
  volatile f64 result = 0;
  fesetround(mode == rz ? FE_TOWARDZERO : mode == rm ? FE_DOWNWARD : FE_UPWARD);
  switch (operation) {
    case Operation::Fma: result = __builtin_fma(a, b, c); break;
    case Operation::Multiply: result = a * b; break;
    case Operation::Divide: result = a / b; break;
    case Operation::Root: result = __builtin_sqrt(a); break;
  }
  fesetround(FE_TONEAREST);
  return result;
}

}  // namespace porter::ptx
