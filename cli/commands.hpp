// The commands and their arguments. Each throws on bad input. An empty name means "not given".
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace krylith::cli {

enum ExitStatus { success = 0, not_converged = 1, bad_input = 2 };

struct BackendArguments {
  std::string name;
  int threads = 0;
};

struct SolveArguments {
  std::string matrix, rhs, guess, coordinates, config, output;
  BackendArguments backend;
  std::string format, solver, preconditioner;
  std::optional<double> relative_tolerance;
  std::optional<int> max_iterations, restart;
  int repeat = 1;
  bool json = false;
};

struct InfoArguments {
  std::string matrix;
  BackendArguments backend;
  bool json = false;
};

struct ConvertArguments {
  std::string input, output;
};

struct GenerateArguments {
  std::string name, size, matrix, rhs, coordinates;
  std::uint64_t seed = 1;
};

ExitStatus run_solve(const SolveArguments& arguments);
void run_info(const InfoArguments& arguments);
void run_convert(const ConvertArguments& arguments);
void run_generate(const GenerateArguments& arguments);
void run_backends(bool json);

/// Starts the backend, so that a missing one is reported before any file is read.
void select_backend(const BackendArguments& arguments);

}  // namespace krylith::cli
