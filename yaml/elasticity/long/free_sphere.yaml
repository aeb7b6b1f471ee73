# Lamb's sphere, with no supports. Its six rigid motions come first, and then clusters of five, five and three modes.
dm_plex_filename: ../../meshes/sphere.msh
degree: 3
E: 1
nu: 0.3
density: 1

analysis: modes
num_modes: 19

expect:
  frequencies_0: [0, 0, 2e-5]
  frequencies_1: [0, 0, 2e-5]
  frequencies_2: [0, 0, 2e-5]
  frequencies_3: [0, 0, 2e-5]
  frequencies_4: [0, 0, 2e-5]
  frequencies_5: [0, 0, 2e-5]
  frequencies_6: [0.246871, 0.005]
  frequencies_7: [0.246871, 0.005]
  frequencies_8: [0.246871, 0.005]
  frequencies_9: [0.246871, 0.005]
  frequencies_10: [0.246871, 0.005]
  frequencies_11: [0.261191, 0.005]
  frequencies_12: [0.261191, 0.005]
  frequencies_13: [0.261191, 0.005]
  frequencies_14: [0.261191, 0.005]
  frequencies_15: [0.261191, 0.005]
  frequencies_16: [0.348423, 0.005]
  frequencies_17: [0.348423, 0.005]
  frequencies_18: [0.348423, 0.005]
