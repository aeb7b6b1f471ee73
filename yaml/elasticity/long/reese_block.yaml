# Reese's block: a nearly incompressible cube of mu = 80.194, pressed on a quarter of its top by 320.
dm_plex_box_faces: [6, 6, 6]
model: neo-hookean-isochoric
E: 2 * 80.194 * 1.4999
nu: 0.4999
num_steps: 8

bc_roller: [6, 3, 1]
bc_slip:
  4: {components: [0, 2]}
bc_traction:
  4: [0, -320 * (x < 0.5) * (z < 0.5), 0]
probe:
  middle: [0, 1, 0]

# From an independent solver, which has -0.5117 under a load of 200.
expect:
  probes_middle_displacement_1: [-0.6943, 0.02]
