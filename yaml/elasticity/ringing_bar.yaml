# The first mode of a bar, for ten periods of ten steps each. Newmark's method keeps its energy, and lags in its phase.
dm_plex_dim: 2
dm_plex_box_faces: [8, 1]
degree: 3
E: 1
nu: 0
density: 1

analysis: dynamic
dt: 0.4
max_time: 40
spectral_radius: 1
initial_displacement: ['0.001*sin(pi*x/2)', 0]
bc_roller: [4, 1, 3]
probe:
  tip: [1, 0.5]

# Each step turns the phase by 2 atan(omega dt / 2), with omega = pi/2. The energy is 0.001^2 pi^2 / 16.
expect:
  probes_tip_displacement_0: [0.001*cos(200*atan(pi/10)), 1e-5]
  strain_energy: [(0.001*pi/4*cos(200*atan(pi/10)))^2, 1e-5]
  kinetic_energy: [(0.001*pi/4*sin(200*atan(pi/10)))^2, 1e-5]
