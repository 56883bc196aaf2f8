// What a second run of the original excuses.
#pragma once
#include "values.h"

namespace porter::comparing {

// Whether a second run of the original, wrong in `varying`, accounts for the port's `wrong`.
// Kernels have written `written` words where the two were looked for.
bool is_explained(const std::vector<Cell>& wrong, const std::vector<Cell>& varying, u64 written,
                  double tolerance);

// Whether one of the cells lies in its place.
bool is_among(const Cell& cell, const std::vector<Cell>& cells);

}  // namespace porter::comparing
