// krylith tune
#include "candidates.hpp"
#include "json.hpp"
#include "krylith/solvers/automatic/factory.hpp"
#include "krylith/utils/files/text_file.hpp"
#include "paths.hpp"
#include "progress.hpp"
#include "race.hpp"
#include "system.hpp"
#include "text.hpp"

namespace krylith::cli {
namespace {

void print_row(std::FILE* out, const Run& run, const SolveOptions& given, bool is_first) {
  constexpr auto row = "{:>11} {:>10}  {:<16} {:<18}{}{}\n";
  if (is_first) fmt::print(out, row, "time", "iterations", "outcome", "method", " ", "settings");
  const std::string settings = settings_of(run.options, given);
  fmt::print(out, row, duration(run.seconds), run.iterations, run.outcome, method_of(run.options),
             settings.empty() ? "" : " ", settings);
  std::fflush(out);
}

void print_for_people(std::FILE* out, const TuneArguments& arguments, const Race& race,
                      const SolveOptions& given) {
  const Run *best = race.leader(), &first = race.runs().front();
  if (!best) {
    fmt::print(out, "\nNo configuration converged, so none was written.\n");
    return;
  }
  fmt::print(out, "\nbest      {}  {}\n", method_of(best->options), settings_of(best->options, given));
  fmt::print(out, "time      {}; untuned, {}\n", duration(best->seconds),
             first.converged ? duration(first.seconds) : "it did not converge");
  if (out == stdout) {
    fmt::print("written   {}, for krylith solve --config{}\n", arguments.output,
               !arguments.coordinates.empty() && takes_coordinates(best->options)
                   ? " with the same --coordinates"
                   : "");
  }
}

void print_for_scripts(const TuneArguments& arguments, const Race& race) {
  const auto describe = [](const Run& run) {
    return Json{{"method", method_of(run.options)}, {"converged", run.converged},
                {"outcome", run.outcome},           {"iterations", run.iterations},
                {"seconds", run.seconds},           {"configuration", as_json(run.options)}};
  };
  Json runs = Json::array();
  for (const Run& run : race.runs()) runs.push_back(describe(run));
  print_json({{"matrix", arguments.matrix},
              {"backend", backend_info().name},
              {"best", race.leader() ? describe(*race.leader()) : Json()},
              {"runs", runs}});
}

void run_race(Race& race, const Situation& situation, const SolveOptions& given, std::FILE* table) {
  const auto enter = [&](const std::vector<SolveOptions>& candidates) {
    for (const SolveOptions& options : candidates) {
      const Run* run = race.enter(options);
      if (run && table) print_row(table, *run, given, race.runs().size() == 1);
    }
  };
  enter({given});
  if (race.runs().front().outcome == to_string(Status::no_solution)) return;
  enter(first_candidates(situation, given));
  // A leader that has held its place has no new variants.
  constexpr int rounds = 3;
  for (int round = 0; round < rounds && race.leader(); ++round)
    enter(variants_of(race.leader()->options, situation, given));
}

template <class T>
ExitStatus tune(System<T>& system, const TuneArguments& arguments, Config config, std::FILE* out) {
  SolveOptions& given = config.options;
  given.save_failures.clear();
  // On a GPU each call of the monitor waits for the device, which a real solve would not.
  const bool on_host = accelerator()->is_host();
  given.iteration.monitor_interval =
      on_host ? 1 : std::min(monitor_interval(iteration_bytes(system.a), on_host), 64);
  LocalMatrix<T>& a = system.a;
  a.move_to_accelerator();
  const Situation situation = situation_of(a, system.hints());
  Race race(
      [&](const SolveOptions& options) {
        LocalMatrix<T> fresh = a.clone();
        LocalVector<T> x;
        return system.timed_solve(fresh, x, {options, config.format});
      },
      arguments.repeat);
  run_race(race, situation, given, arguments.json ? nullptr : out);

  if (race.leader()) files::write_text(arguments.output, to_json(race.leader()->options) + '\n');
  arguments.json ? print_for_scripts(arguments, race) : print_for_people(out, arguments, race, given);
  return race.leader() ? success : not_converged;
}

}  // namespace

ExitStatus run_tune(const TuneArguments& arguments) {
  check_paths(arguments.inputs(), {arguments.output});
  std::FILE* out = report_stream(arguments.json, {arguments.output});
  const Config config = make_config(arguments);
  select_backend(arguments.backend);
  AnySystem any = read_system(arguments, config.options);
  return std::visit([&](auto& system) { return tune(system, arguments, config, out); }, any);
}

}  // namespace krylith::cli
