# A rigid roller bends the link between its two eyes.
dm_plex_filename: ../../meshes/link.msh
E: 70000
nu: 0.33
model: j2
yield_stress: 200
hardening: 1500

bc_clamp: [left_eye, right_eye]
bc_contact:
  boundary: {shape: cylinder, axis: [0, 1, 0], center: [30, 0, 26], radius: 20, translate: [0, 0, -0.5]}
num_steps: 4
probe:
  waist: [30, 0, 6]

# The faces touch the roller at their quadrature points, and on this coarse mesh they ripple a little between those.
expect:
  probes_waist_displacement_2: [-0.5, 0.03]
