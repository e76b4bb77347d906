// The measurements, in groups that can be chosen by name.
#pragma once

#include "bench/bench.hpp"

namespace krylith::bench {

struct Run;

struct Suite {
  std::string_view name;
  void (*measure)(const Run&);
  bool (*applies_to)(const std::string& system) = nullptr;  ///< By default every sparse system
};

/// For a suite in a file of its own: `const bool added = add_suite({"name", measure});`
bool add_suite(const Suite& suite);

std::vector<std::string> suite_names();

/// Whether the suite has anything to measure on this system, so that none is generated in vain.
bool applies(const std::string& suite, const std::string& system);

/// A measurement that throws becomes a failed row, and the rest go on.
void run_suite(const std::string& suite, const Bench& bench, const Problem& problem, Report& report);

}  // namespace krylith::bench
