// The command line's grammar and help. CLI11 is slow to compile, so only this file includes it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "commands.hpp"
#include "eigen.hpp"
#include "krylith/krylith.hpp"
#include "krylith/solvers/configuration/names.hpp"
#include "krylith/utils/fail.hpp"
#include "workloads/workloads.hpp"

namespace krylith::cli {
namespace {

// An unset shell variable must not read as an option that was left out.
CLI::Validator not_empty() {
  return {[](const std::string& value) { return value.empty() ? "the value is empty" : ""; }, ""};
}

CLI::Validator between(Count least, Count most = max_index) {
  return CLI::Range(least, most).description("");
}

template <class Value>
CLI::Option* add(CLI::App& command, const char* name, const char* placeholder, Value& value,
                 const std::string& help) {
  return command.add_option(name, value, help)->type_name(placeholder)->check(not_empty());
}

void add_backend(CLI::App& command, BackendArguments& backend) {
  add(command, "--backend", "NAME", backend.name,
      "auto, host, gpu or gpu:N (default: KRYLITH_BACKEND, or auto)");
  add(command, "--threads", "N", backend.threads, "Host threads (default: OMP_NUM_THREADS, or all)")
      ->check(between(1, 4096));
}

void add_json(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON object"); }

/// A flag for one of the library's options, which checks the value.
template <class Value = std::string>
void add_option(CLI::App& command, SystemArguments& arguments, const char* flag, const char* placeholder,
                const char* option, const std::string& help) {
  const auto keep = [&arguments, flag, option](const Value& value) {
    arguments.flags.push_back({flag, option, fmt::format("{}", value)});
  };
  command.add_option_function<Value>(flag, keep, help)->type_name(placeholder)->check(not_empty());
}

void add_system(CLI::App& command, SystemArguments& arguments) {
  const auto list = [](const auto& names) { return fmt::format("{}", fmt::join(names, ", ")); };
  const IterationOptions defaults;
  add(command, "A", "FILE", arguments.matrix, "The matrix")->required();
  add(command, "--rhs", "FILE", arguments.rhs, "b, of one column or several (default: one is made)");
  add(command, "--guess", "FILE", arguments.guess, "The x to start from (default: zero)");
  add(command, "--coordinates", "FILE", arguments.coordinates,
      "x, y and perhaps z of each node, for amg on elasticity");
  add_backend(command, arguments.backend);
  add(command, "--format", "NAME", arguments.format, list(format_names) + " (default: the fastest)");
  add_option(command, arguments, "--solver", "NAME", "solver", list(method_names));
  add_option(command, arguments, "--preconditioner", "NAME", "preconditioner", list(preconditioner_names));
  command.add_flag_callback(
      "--no-direct",
      [&] {
        arguments.flags.push_back({"--no-direct", "direct.allowed", "false"});
      },
      "Never fall back on the direct solver");
  add(command, "--config", "FILE", arguments.config, "Options in JSON; flags override them");
  add(command, "--set", "KEY=VALUE", arguments.settings, "Any one option, such as amg.smoother.sweeps=1")
      ->allow_extra_args(false);
  add_option<double>(command, arguments, "--rtol", "R", "iteration.relative_tolerance",
                     "Relative tolerance (default: 1e-8)");
  add_option<Count>(command, arguments, "--max-iterations", "N", "iteration.max_iterations",
                    fmt::format("Iteration limit (default: {})", defaults.max_iterations));
  add_option<Count>(command, arguments, "--restart", "N", "iteration.restart",
                    fmt::format("Restart length of GMRES (default: {})", defaults.restart));
  add_json(command, arguments.json);
}

CLI::App& add_tune(CLI::App& app, TuneArguments& arguments) {
  CLI::App& command = *app.add_subcommand("tune", "Find the fastest configuration for a system");
  add_system(command, arguments);
  add(command, "-o,--output", "FILE", arguments.output, "Write the winner, for solve --config")->required();
  add(command, "--repeat", "N", arguments.repeat,
      fmt::format("Time each close contender N times (default: {})", arguments.repeat))
      ->check(between(1));
  command.footer(R"(Exit status: 0 a winner was written, 1 nothing converged, 2 bad input or usage.

Example:
  krylith tune A.mtx --rhs b.mtx -o best.json
  krylith solve A.mtx --rhs b.mtx --config best.json)");
  return command;
}

CLI::App& add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App& command = *app.add_subcommand("solve", "Solve A x = b");
  add_system(command, arguments);
  add(command, "-o,--output", "FILE", arguments.output, "Write x, converged or not");
  command.add_flag("--explain", arguments.explain, "Say what was tried and why, and how to repeat it");
  add(command, "--plot", "FILE", arguments.plot, "Draw the convergence, as SVG");
  add_option(command, arguments, "--save-failures", "FOLDER", "save_failures",
             "Keep a system that is not solved, ready to be replayed");
  add(command, "--repeat", "N", arguments.repeat, "Solve N times from scratch and report the last")
      ->check(between(1));
  command.footer(R"(Exit status: 0 converged, 1 not converged, 2 bad input or usage.

Examples:
  krylith solve A.mtx --rhs b.mtx -o x.mtx
  krylith solve A.mtx --explain --plot convergence.svg
  krylith solve A.mtx --preconditioner amg --coordinates xyz.mtx
  krylith solve A.mtx.gz --backend gpu --solver gmres --restart 100 --json)");
  return command;
}

CLI::App& add_eigen(CLI::App& app, EigenArguments& arguments) {
  CLI::App& command = *app.add_subcommand("eigen", "Find a few eigenvalues, or the condition number");
  EigenOptions& options = arguments.options;
  options.max_iterations = EstimateOptions().max_iterations;
  add(command, "A", "FILE", arguments.matrix, "The matrix")->required();
  CLI::Option* mass = add(command, "--mass", "FILE", arguments.mass, "B in A x = value B x");
  CLI::Option* count = add(command, "--count", "N", options.count, "Eigenpairs to find (default: 1)");
  CLI::Option* largest =
      command.add_flag("--largest", options.largest, "The largest, in place of the smallest");
  CLI::Option* output = add(command, "-o,--output", "FILE", arguments.output, "Write the eigenvectors");
  CLI::Option* condition =
      command.add_flag("--condition", arguments.condition, "Estimate both ends of the spectrum instead")
          ->excludes(mass, count, largest, output);
  add_option(command, arguments, "--preconditioner", "NAME", "preconditioner",
             "As in solve (default: amg for the smallest, else none)");
  add(command, "--coordinates", "FILE", arguments.coordinates, "x, y and perhaps z of each node, for amg");
  add(command, "--config", "FILE", arguments.config, "The preconditioner's options, in JSON");
  add(command, "--set", "KEY=VALUE", arguments.settings, "Any one of those options")->allow_extra_args(false);
  command.add_flag("--dominant", arguments.dominant, "The one of largest magnitude, of any square matrix")
      ->excludes(mass, count, largest, condition)
      ->excludes("--preconditioner", "--coordinates", "--config", "--set");
  add(command, "--rtol", "R", options.tolerance, "Relative residual (default: 1e-6; 1e-2 with --condition)");
  add(command, "--max-iterations", "N", options.max_iterations,
      fmt::format("Iteration limit (default: {})", options.max_iterations));
  add_backend(command, arguments.backend);
  add_json(command, arguments.json);
  command.footer(R"(Exit status: 0 converged, 1 not converged, 2 bad input or usage.

Examples:
  krylith eigen K.mtx --mass M.mtx --count 10 -o modes.mtx
  krylith eigen A.mtx --condition --preconditioner jacobi)");
  return command;
}

CLI::App& add_info(CLI::App& app, InfoArguments& arguments) {
  CLI::App& command = *app.add_subcommand("info", "Describe a matrix, and what solve would try on it");
  add(command, "A", "FILE", arguments.matrix, "The matrix")->required();
  add(command, "--plot", "FILE", arguments.plot, "Draw the pattern, as SVG");
  add_backend(command, arguments.backend);
  add_json(command, arguments.json);
  command.footer("Example:\n  krylith info A.mtx --json");
  return command;
}

CLI::App& add_convert(CLI::App& app, ConvertArguments& arguments) {
  CLI::App& command = *app.add_subcommand("convert", "Write a matrix or a vector in another file format");
  add(command, "IN", "FILE", arguments.input, "The file to read")->required();
  add(command, "OUT", "FILE", arguments.output, "The file to write")->required();
  command.footer(R"(OUT is PETSc binary if it ends in .petsc or .bin, and else Matrix Market.
A further .gz compresses it.

Examples:
  krylith convert A.mtx.gz A.petsc
  krylith convert x.petsc -)");
  return command;
}

CLI::App& add_generate(CLI::App& app, GenerateArguments& arguments) {
  CLI::App& command = *app.add_subcommand("generate", "Write a model problem");
  add(command, "NAME", "", arguments.name, "One of the problems below")->required();
  add(command, "SIZE", "", arguments.size, "small, medium, large, or the points along an edge")->required();
  add(command, "-o,--output", "FILE", arguments.matrix, "Write the matrix")->required();
  add(command, "--rhs", "FILE", arguments.rhs, "Write the right-hand side");
  add(command, "--coordinates", "FILE", arguments.coordinates, "Write x, y and z of each node");
  add(command, "--seed", "N", arguments.seed, "Of the random numbers (default: 1)")
      ->check(between(0, std::numeric_limits<Count>::max()));
  std::string footer = "Problems:\n";
  for (const auto& problem : workloads::catalogue())
    footer += fmt::format("  {:<18}{}\n", problem.name, problem.summary);
  command.footer(footer + "\nExample:\n  krylith generate poisson 50 -o A.mtx --rhs b.mtx");
  return command;
}

/// For the first flag that the command does not know.
std::string suggestion(const CLI::App& command) {
  std::vector<std::string_view> flags;
  for (const CLI::Option* option : command.get_options())
    flags.insert(flags.end(), option->get_lnames().begin(), option->get_lnames().end());
  for (const std::string& word : command.remaining()) {
    if (word.size() > 2 && word.starts_with("--"))
      return fmt::format("Did you mean --{}? ",
                         flags[nearest_name(word.substr(2, word.find('=') - 2), flags)]);
  }
  return "";
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Krylith solves sparse and dense linear systems on CPUs and GPUs.", "krylith");
  app.set_version_flag("--version", "krylith " KRYLITH_VERSION);
  app.require_subcommand(0, 1);

  ExitStatus status = success;
  SolveArguments solve;
  TuneArguments tune;
  EigenArguments eigen;
  InfoArguments info;
  ConvertArguments convert;
  GenerateArguments generate;
  bool json = false;
  add_solve(app, solve).callback([&] { status = run_solve(solve); });
  add_tune(app, tune).callback([&] { status = run_tune(tune); });
  add_eigen(app, eigen).callback([&] { status = run_eigen(eigen); });
  add_info(app, info).callback([&] { run_info(info); });
  add_convert(app, convert).callback([&] { run_convert(convert); });
  add_generate(app, generate).callback([&] { run_generate(generate); });
  add_json(*app.add_subcommand("backends", "List the processors that Krylith can use")->callback([&] {
    run_backends(json);
  }),
           json);
  // Set last, or the commands would inherit it.
  app.footer(R"(Files are Matrix Market or PETSc binary, gzipped or not; "-" is standard input or output.
"krylith solve --help" lists the options of one command.

Example:
  krylith generate poisson 50 -o A.mtx --rhs b.mtx
  krylith solve A.mtx --rhs b.mtx -o x.mtx)");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return success;
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    fail("{}\n{}See \"krylith {}--help\".", error.what(), suggestion(commands.empty() ? app : *commands[0]),
         commands.empty() ? "" : commands[0]->get_name() + " ");
  }
  if (app.get_subcommands().empty()) fail("a command is required\n\n{}", app.help());
  return status;
}

}  // namespace
}  // namespace krylith::cli

int main(int argc, char** argv) try {
  const int status = krylith::cli::run(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    krylith::fail<krylith::FileError>("standard output: cannot write: {}", std::strerror(errno));
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "krylith: %s\n",
               dynamic_cast<const std::bad_alloc*>(&error) ? "out of memory" : error.what());
  return krylith::cli::bad_input;
}
