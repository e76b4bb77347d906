// What krylith solve prints at the end.
#pragma once

#include <cstdio>

#include "config.hpp"

namespace krylith::cli {

struct Report {
  Index rows = 0, cols = 0, right_hand_sides = 1;
  Count nonzeros = 0;
  bool complex = false;  ///< The arithmetic, which is complex if any input is
  int dimensions = 0;    ///< Of the coordinates
  SolveResult result;
  std::optional<Analysis> analysis;  ///< For --explain
};

void print_report(std::FILE* out, const SolveArguments& arguments, const SolveOptions& options,
                  const Report& report);

}  // namespace krylith::cli
