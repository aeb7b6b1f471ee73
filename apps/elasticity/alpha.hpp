#pragma once

#include <petscts.h>

#include <functional>
#include <sinter/app.hpp>

namespace elasticity {

/// Chung and Hulbert's generalised-alpha method, by PETSc's TSALPHA2.
///
/// The equations have the form of Arnold and Bruls, in which the forces balance at the end of each step and not within
/// it. Plastic flow, contact and reactions are then those of the state that is reported and saved. The TS has a shell
/// for its SNES, since a step of a body may take several nonlinear solves.
class Alpha {
 public:
  /// The method's own acceleration lags behind the true one.
  struct State {
    sinter::Handle<Vec> displacement, velocity, acceleration, lagging;
  };
  /// At the end of a step, the velocity and the acceleration are each a factor times the displacement, plus a vector.
  struct Stage {
    double of_velocity = 0, of_acceleration = 0;
    sinter::Handle<Vec> velocity, acceleration;
  };
  /// Sets the displacement at which the forces balance, and returns whether it could.
  using Solve = std::function<bool(const Stage&, Vec displacement)>;

  /// Reads PETSc's options.
  Alpha(const sinter::Options& options, double spectral_radius);
  Alpha(const Alpha&) = delete;
  Alpha& operator=(const Alpha&) = delete;
  ~Alpha() = default;

  /// Takes a state from one time to another. If the solve fails, so does this, and the state stays as it was.
  bool step(const State& state, double from, double to, const Solve& solve);

 private:
  static PetscErrorCode give_lagging(TS ts, Vec displacement, Vec velocity, Vec lagging, Vec guess, void* context);
  static PetscErrorCode take_stage(TS ts, PetscReal time, Vec displacement, Vec velocity, Vec acceleration, Vec forces,
                                   void* context);
  static PetscErrorCode solve_stage(SNES snes, Vec displacement);
  static PetscErrorCode judge_stage(TSAdapt adapt, TS ts, PetscReal time, Vec displacement, PetscBool* accept);
  void fit(const State& state);

  sinter::Handle<TS> ts_;
  /// PETSc's weights of the end of a step, which are one less Chung and Hulbert's.
  double alpha_m_ = 0, alpha_f_ = 0, gamma_ = 0, beta_ = 0;
  double step_ = 0;

  /// Of the step in progress.
  const State* state_ = nullptr;
  const Solve* solve_ = nullptr;
  Stage stage_;
  sinter::Handle<Vec> work_;
  bool solved_ = false;
  std::exception_ptr error_;
};

}  // namespace elasticity
