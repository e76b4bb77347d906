#include "krylith/solvers/automatic/failure_log.hpp"

#include <fmt/core.h>

#include <sstream>

#include "krylith/base/io.hpp"
#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/utils/files/text_file.hpp"

namespace krylith {
namespace {

namespace fs = std::filesystem;

/// Only one caller can create a folder, so solvers in other threads and processes get other numbers.
fs::path new_subfolder(const fs::path& parent) {
  fs::create_directories(parent);
  for (Count number = 1;; ++number) {
    fs::path folder = parent / std::to_string(number);
    if (!fs::exists(fs::symlink_status(folder)) && fs::create_directory(folder)) return folder;
  }
}

}  // namespace

template <class T>
FailureLog<T>::FailureLog(SolveOptions options, const AmgHints<T>& hints)
    : options_(std::move(options)),
      has_other_hints_(hints.near_null_space || !hints.prolongators.empty() || hints.smoother) {
  if (!hints.coordinates) return;
  std::vector<double> real_parts;
  for (const T& value : hints.coordinates->to_vector()) real_parts.push_back(std::real(value));
  coordinates_ = LocalVector<double>(std::move(real_parts), hints.coordinates->columns());
}

template <class T>
void FailureLog<T>::save_if_failed(const LocalMatrix<T>& a, const LocalVector<T>& b, SolveResult& result) {
  if (!result.converged() && result.status != Status::cancelled) {
    fs::path folder;
    try {
      folder = new_subfolder(options_.save_failures);
      save(folder, a, b, result);
      result.saved_to = folder.string();
    } catch (const std::exception& error) {
      result.save_error = error.what();
      std::error_code ignored;
      if (!folder.empty()) fs::remove_all(folder, ignored);  // Half a system replays nothing.
    }
  }
  has_solved_before_ = true;
}

template <class T>
void FailureLog<T>::save(const fs::path& folder, const LocalMatrix<T>& a, const LocalVector<T>& b,
                         const SolveResult& result) const {
  std::string command = "krylith solve A.mtx --config options.json";
  write_matrix(folder / "A.mtx", a);
  files::write_text(folder / "options.json", to_json(options_) + '\n');
  const auto add = [&](std::string_view flag, const char* file, const auto& vector) {
    if (vector.size() == 0) return;
    write_vector(folder / file, vector);
    command += fmt::format(" {} {}", flag, file);
  };
  add("--rhs", "b.mtx", b);
  add("--guess", "guess.mtx", guess_);
  add("--coordinates", "coordinates.mtx", coordinates_);
  // The layout and the backend decide the order of sums, and the backend also the plan.
  if (a.is_format_fixed()) command += fmt::format(" --format {}", to_string(a.format()));
  const std::string backend = a.backend()->info().name;
  const bool is_built_in = backend == "host" || backend == "gpu";
  if (is_built_in) command += " --backend " + backend;

  std::ostringstream script;
  script << "# " << result << '\n';
  const auto caveat = [&](bool applies, const char* difference) {
    if (applies) script << "# The replay may differ: the solve " << difference << ".\n";
  };
  caveat(std::is_same_v<Real<T>, float>, "was in single precision");
  caveat(!is_built_in, "ran on a backend of the caller's");
  caveat(has_other_hints_, "had hints other than coordinates");
  caveat(has_solved_before_, "came after others on the same Solver");
  script << R"sh(cd -- "$(dirname -- "$0")" && )sh" << command << " \"$@\"\n";
  files::write_text(folder / "replay.sh", script.str());
}

#define INSTANTIATE(T) template class FailureLog<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
