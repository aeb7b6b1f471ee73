# A 65 W processor under a finned cooler in air at 25 C. u is the temperature, in SI units and Celsius.
dm_plex_filename: ../meshes/heat_sink.msh
degree: 3

material:
  aluminium: {conductivity: 200}
  copper: {conductivity: 390}

bc_neumann:
  chip: 65 / 0.012^2
  mount: 0 # a plastic bracket
bc_robin:
  air: {coefficient: 60, value: 60 * 25}

# All the heat that comes in through the chip leaves to the air.
expect:
  inflow:
    chip: [65, 1e-10]
    air: [-65, 1e-7]
