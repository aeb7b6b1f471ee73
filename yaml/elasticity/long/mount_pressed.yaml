# The same cylinder as in ../mount.yaml, pressed by 30%.
dm_plex_filename: ../../meshes/mount.msh
model: neo-hookean-isochoric
E: 2.9998
nu: 0.4999
num_steps: 5

bc_clamp:
  bottom: {}
  top: {translate: [0, 0, -3]}

# FElupe's mixed element gives about this force.
expect:
  reactions_top_2: [-645, 0.1]
  max_snes_iterations: 60
