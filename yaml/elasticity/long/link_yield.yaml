# The link is pulled past yield with 16 kN, and let go.
dm_plex_filename: ../../meshes/link.msh
E: 70000
nu: 0.33
model: j2
yield_stress: 200
hardening: 1500

bc_clamp: left_eye
bc_force:
  right_eye: [16000 * min(2*t, 2 - 2*t), 0, 0]
num_steps: 8
probe:
  eye: [65, 0, 3]

expect:
  reactions_left_eye_0: [0, 0, 1e-3]
