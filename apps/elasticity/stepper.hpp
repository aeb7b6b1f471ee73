#pragma once

#include <cstdint>

#include "line_search.hpp"
#include "trend.hpp"
#include "turns.hpp"

namespace elasticity {

/// Raises the load on a body, or takes it through time, with Newton's method. Either is called the load here.
class Stepper {
 public:
  /// Reads PETSc's options.
  Stepper(const sinter::App& app, const Problem& problem, Body& body);

  /// Goes to a share of the load, in shorter steps if it has to. If those fail too, it returns why, and leaves the body
  /// at the last load that it solved for.
  [[nodiscard]] std::string step_to(double target);

  [[nodiscard]] double load() const { return load_; }
  /// Goes on from the body's present solution, which is for that share of the load.
  void resume(double load);
  /// Finds the first state of a dynamic run.
  void start();
  [[nodiscard]] KSP linear_solver() const { return ksp_; }
  /// Gives that the Jacobian of small motions about the present solution.
  void linearize();
  /// So far, with those of the attempts that failed.
  std::int64_t newton_iterations = 0, krylov_iterations = 0, cutbacks = 0;
  /// Of the last attempt.
  double imbalance = 0;

 private:
  /// These return why they failed, or nothing.
  std::string halve_until_at(double target);
  std::string attempt(double load);
  std::string reach(double load);
  std::string guess(double load);
  std::string predict();
  std::string solve();
  void give_operators();

  const sinter::App& app_;
  Body& body_;
  Turns turns_;
  Trend trend_;
  Progress progress_;
  int max_cutbacks_;
  /// What to add to the message when halving does not help.
  std::string advice_;
  /// Whether supports move under a nonlinear body.
  bool predicts_;
  sinter::Handle<SNES> snes_;
  KSP ksp_ = nullptr;
  sinter::Handle<Vec> solved_, residual_, change_;
  double load_ = 0;
  /// How many times the step is halved at present.
  int halvings_ = 0;
};

}  // namespace elasticity
