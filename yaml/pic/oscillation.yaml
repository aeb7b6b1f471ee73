# Cold electrons on a periodic line swing at the plasma frequency, 1. The leapfrog makes that 2 asin(dt / 2) / dt.
dm_plex:
  dim: 1
  box_faces: 16
  box_upper: 6.283185307179586
  box_bd: periodic
degree: 2
pc_type: jacobi

species:
  electrons:
    density: 1 + 0.001 * cos(x)
    points_per_cell: 512
dt: 0.1
max_time: 10
fit: peaks

expect:
  particles: [8192, 0]
  charge: [-6.283185307179586, 1e-6]
  fit_frequency: [1.000417, 2e-3]
  late_compilations: [0, 0]
