#pragma once
#include <algorithm>

inline int clamped(int v) { return (std::max)(0, (std::min)(v, 255)); }
