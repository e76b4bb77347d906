// The arguments of krylith eigen.
#pragma once

#include "commands.hpp"
#include "krylith/solvers/eigen/eigen.hpp"

namespace krylith::cli {

/// The options that SystemArguments names are those of the preconditioner.
struct EigenArguments : SystemArguments {
  std::string mass;
  EigenOptions options;
  bool condition = false, dominant = false;
};

ExitStatus run_eigen(const EigenArguments& arguments);

}  // namespace krylith::cli
