// The measurements, in groups that can be chosen by name.
#pragma once

#include "bench/bench.hpp"

namespace krylith::bench {

std::vector<std::string> suite_names();

/// Whether the suite has anything to measure on this system, so that none is generated in vain.
bool applies(const std::string& suite, const std::string& system);

/// A measurement that throws becomes a failed row, and the rest go on.
void run_suite(const std::string& suite, const Bench& bench, const Problem& problem, Report& report);

/// Makes its own matrices.
void dense_suite(const Bench& bench, Report& report);

}  // namespace krylith::bench
