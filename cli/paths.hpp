// Checks on a command's file names, made before any work is done.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace krylith::cli {

/// Throws if an output would replace an input or another output, or has no folder to go in, or if standard
/// input would be read twice. Empty names are passed over.
void check_paths(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

/// Standard error, if an output goes to standard output. JSON can go nowhere else, so then it throws.
std::FILE* report_stream(bool json, const std::vector<std::string>& outputs);

/// How messages name an input.
inline std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace krylith::cli
