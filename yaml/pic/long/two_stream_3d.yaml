# Two warm beams at k = 0.2. Theory: the field grows at the rate 0.225844.
dm_plex:
  dim: 3
  box_faces: [16, 4, 4]
  box_upper: [31.41592653589793, 1, 1]
  box_bd: [periodic, periodic, periodic]
mesh_distort: 0.3
degree: 2

species:
  right:
    density: 0.5 * (1 + 0.001 * cos(0.2 * x))
    thermal_speed: 1
    drift: 2.4
    points_per_cell: 16384
  left:
    density: 0.5 * (1 + 0.001 * cos(0.2 * x))
    thermal_speed: 1
    drift: -2.4
    points_per_cell: 16384
dt: 0.1
max_time: 26
# The damped waves have gone, and the growth has not yet saturated.
fit: growth
fit_window: [16, 26]

expect:
  fit_rate: [0.225844, 0.05]
  late_compilations: [0, 0]
