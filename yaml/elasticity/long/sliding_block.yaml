# A block that slides down a rough slope of 30 degrees, along which x lies.
dm_plex_dim: 2
dm_plex_box_faces: [8, 2]
dm_plex_box_upper: [2, 0.5]
E: 1e5
nu: 0.3
density: 1
gravity: [10*sin(pi/6), -10*cos(pi/6)]

analysis: dynamic
dt: 0.002
max_time: 0.5
initial_velocity: [1, 0]
bc_contact:
  1: {normal: [0, 1], friction: 0.3}

# It gains speed at 10 (sin 30 - 0.3 cos 30).
expect:
  mean_velocity_0: [2.200962, 0.005]
  mean_displacement_0: [0.80024, 0.005]
