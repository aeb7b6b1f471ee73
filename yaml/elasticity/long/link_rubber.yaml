# The link in a rubber of Yeoh's model, stretched and twisted by a quarter turn.
dm_plex_filename: ../../meshes/link.msh
degree: 2

model: energy
energy: c1*(I1/J^(2/3) - 3) + c2*(I1/J^(2/3) - 3)^2 + c3*(I1/J^(2/3) - 3)^3 + K/2*(J - 1)^2
parameters: {c1: 0.5, c2: -0.02, c3: 0.005, K: 20}

bc_clamp:
  left_eye: {translate: [0, 0, 0]}
  right_eye: {translate: [20, 0, 0], rotate: [1, 0, 0, pi/2], center: [60, 0, 3]}
num_steps: 10
probe:
  middle: [30, 0, 3]

# The link is symmetric, so its middle goes half way.
expect:
  probes_middle_displacement_0: [10, 1e-2]
