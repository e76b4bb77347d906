// The commands and their arguments. Each throws on bad input. An empty name means "not given".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace krylith::cli {

enum ExitStatus { success = 0, not_converged = 1, bad_input = 2 };

struct BackendArguments {
  std::string name;
  int threads = 0;
};

/// A flag that stands for one of the library's options.
struct OptionFlag {
  std::string flag, option, value;
};

/// What solve and tune have in common.
struct SystemArguments {
  std::string matrix, rhs, guess, coordinates, config, format, output;
  BackendArguments backend;
  std::vector<std::string> settings;  ///< Each KEY=VALUE
  std::vector<OptionFlag> flags;
  bool json = false;

  [[nodiscard]] std::vector<std::string> inputs() const { return {matrix, rhs, guess, coordinates, config}; }
};

struct SolveArguments : SystemArguments {
  std::string plot;
  int repeat = 1;
  bool explain = false;
};

struct TuneArguments : SystemArguments {
  int repeat = 3;
};

struct InfoArguments {
  std::string matrix, plot;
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
ExitStatus run_tune(const TuneArguments& arguments);
void run_info(const InfoArguments& arguments);
void run_convert(const ConvertArguments& arguments);
void run_generate(const GenerateArguments& arguments);
void run_backends(bool json);

/// Starts the backend, so that a missing one is reported before any file is read.
void select_backend(const BackendArguments& arguments);

}  // namespace krylith::cli
