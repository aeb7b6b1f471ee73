# What "converged" means in any units and at any contrast, and how accurate the reported fluxes are. See run.
# shellcheck shell=bash disable=SC2154

list_balance() {
  printf '%s\n' {contrast,levels,fluxes,scales,stiff_solids}/{1,3} {turns,meaningless,untested_solver}/1 long/{tetrahedral_fluxes/3,many_materials}
}

layers=(-dm_plex_filename "$here/outcomes/three_layers.msh")

# Three unit layers in series pass the flux 2 / (2 + 1/k).
test_contrast() {
  local layer k
  for layer in platen/1e7 platen/1e18 firm/1e13; do
    k=${layer#*/} layer=${layer%/*}
    app poisson "$1" "${layers[@]}" -dm_refine 1 -conductivity 1 -material "$layer" -material_"$layer"_conductivity "$k" \
      -bc_dirichlet base,ram -bc_dirichlet_ram 2 -expect_inflow_ram "2/(2 + 1/$k),1e-7" -expect_inflow_base "(-2/(2 + 1/$k)),1e-7"
  done
  fails_once poisson "$1" 'did not converge' "${layers[@]}" -conductivity 1 -material platen -material_platen_conductivity 1e40 \
    -bc_dirichlet base,ram -bc_dirichlet_ram 2.1
}

# u is (1 - x^2)/2 above its value on the side x = 1, however high that is.
test_levels() {
  local heated=(-dm_plex_dim 2 -source 1 -expect_energy "1/3,1e-6" -expect_inflow_2 "-1,1e-7")
  app poisson "$1" "${heated[@]}" -bc_dirichlet 2 -bc_dirichlet_2 -1e20
  app poisson "$1" "${heated[@]}" -bc_dirichlet 2 -bc_dirichlet_2 '1e8 + 0*y'
  app poisson "$1" "${heated[@]}" -bc_robin 2 -bc_robin_2_coefficient 1e-30
  app poisson "$1" "${heated[@]}" -bc_robin 2 -bc_robin_2_coefficient 1 -bc_robin_2_value 1e14
  # No flux at all is a balance too.
  app poisson "$1" -dm_plex_dim 2 -bc_dirichlet 2 -bc_dirichlet_2 '5 + 0*y' -expect_max_energy 1e-20
}

# The harmonic u = x^2 - y^2 + 3 x y lies in the space, so each side's flux is exact, up to the corners that it shares.
test_fluxes() {
  local u='x^2 - y^2 + 3*x*y'
  local square=(-dm_plex_dim 2 -expect_inflow_1 "-1.5,1e-7" -expect_inflow_2 "3.5,1e-7" -expect_inflow_3 "-0.5,1e-7"
    -bc_dirichlet_1 "$u" -bc_dirichlet_3 "$u")
  app poisson "$1" "${square[@]}" -bc_dirichlet 1,2,3,4 -bc_dirichlet_2 "$u" -bc_dirichlet_4 "$u" -expect_inflow_4 -1.5,1e-7
  app poisson "$1" "${square[@]}" -bc_dirichlet 1,3 -bc_robin 2 -bc_robin_2_coefficient 1e30 -bc_robin_2_value "1e30*($u)" \
    -bc_neumann 4 -bc_neumann_4 '(-3*y)' -expect_inflow_4 -1.5,1e-9
  # A flux that is given on the whole boundary acts only on the sides that are left free.
  app poisson "$1" -dm_plex_dim 2 -bc_dirichlet 1 -bc_neumann boundary -bc_neumann_boundary 5 \
    -expect_inflow_boundary 15,1e-9 -expect_inflow_1 -15,1e-7
  # Two clamps meet at a corner of a uniformly sheared square, whose stress is 0.1.
  local clamp options=()
  for clamp in 1 2 3 4; do options+=("-bc_clamp_${clamp}_translate" "0.2*y,0"); done
  app elasticity "$1" -dm_plex_dim 2 -E 1 -nu 0 -bc_clamp 1,2,3,4 "${options[@]}" -expect_reactions_3_0 0.1,1e-7 \
    -expect_reactions_3_1 0,0,1e-8 -expect_reactions_2_0 0,0,1e-8 -expect_reactions_2_1 0.1,1e-7
}

test_tetrahedral_fluxes() {
  local u='x^2 - z^2 + 3*x*y' simplex face options=()
  for face in 1 2 3 4 5 6; do options+=("-bc_dirichlet_$face" "$u"); done
  for simplex in 0 1; do
    app poisson "$1" -dm_plex_simplex $simplex -dm_plex_box_faces 2,3,2 -pc_type jacobi -bc_dirichlet 1,2,3,4,5,6 "${options[@]}" \
      -expect_inflow_1 0,0,1e-8 -expect_inflow_2 -2,1e-7 -expect_inflow_3 -1.5,1e-7 -expect_inflow_5 3.5,1e-7
  done
}

test_scales() {
  local type iterations
  for type in hpmg pmg gamg lu cholesky ilu redundant; do
    # The units change no more than the rounding, so the iterations are those of the same problem in units of 1.
    iterations=$(app poisson "$1" -dm_plex_dim 2 -dm_refine 1 -bc_dirichlet 4,2 -bc_dirichlet_2 1 -pc_type $type |
      awk '/ksp_iterations/ { print $2 }')
    app poisson "$1" -dm_plex_dim 2 -dm_refine 1 -conductivity 1e-40 -bc_dirichlet 4,2 -bc_dirichlet_2 1e-20 -pc_type $type \
      -expect_energy 1e-80,1e-8 -expect_ksp_iterations "$iterations,0,1"
  done
  # With nothing to hold it, the matrix is singular too.
  app poisson "$1" -dm_plex_dim 2 -dm_refine 2 -conductivity 1e-30 -source '1e-30*cos(pi*x)' -ksp_type preonly -pc_type lu \
    -expect_energy '1e-30/2/pi^2,1e-5'
}

# As outcomes/stiff_platen.yaml, with a stiffer platen, which floats between the gels or is linear.
test_stiff_solids() {
  local gels=("${layers[@]}" -nu 0 -material "soft,firm,platen" -material_soft_E 1000 -bc_clamp "base,ram" -bc_clamp_ram_translate "-0.6,0")
  app elasticity "$1" "${gels[@]}" -model neo-hookean -material_firm_E 2e14 -material_platen_E 3000 -expect_reactions_ram_0 -581.578366,1e-7
  app elasticity "$1" "${gels[@]}" -material_firm_E 3000 -material_platen_E 2e18 -expect_reactions_ram_0 -450,1e-7
  # A pulled steel bar moves the gel beside it, whose force is a billionth of its own.
  app elasticity "$1" "${layers[@]}" -nu 0 -E 1e12 -material platen -material_platen_E 1000 -bc_clamp base,ram \
    -forcing_vec 1e10,0 -material_platen_forcing_vec 0,0 -expect_reactions_ram_0 -20,1e-6
}

test_turns() {
  # The end of a strip is carried round a whole turn, which curls the strip into a ring of energy E I (2 pi)^2 / (2 L).
  local strip=(-dm_plex_dim 2 -dm_plex_box_faces "40,1" -dm_plex_box_upper "20,0.5" -model neo-hookean -E 1 -nu 0 -pc_type lu -bc_clamp "4,2")
  local a='(2*pi*t + 1e-9)'
  app elasticity "$1" "${strip[@]}" -expect_strain_energy '0.5^3/12*(2*pi)^2/40,0.02' \
    -bc_clamp_2_translate "(20/$a - y + 0.25)*sin($a) - 20,20/$a - (20/$a - y + 0.25)*cos($a) + 0.25 - y"
  local mixed=("${layers[@]}" -nu 0.3 -model neo-hookean -E 1 -material platen -material_platen_model linear -bc_clamp "base,ram")
  app elasticity "$1" "${mixed[@]}" -material_platen_E 1e5 -bc_clamp_ram_translate 0.5,0.5
  fails_once elasticity "$1" "'platen' turns by about .* too far" "${mixed[@]}" -bc_clamp_ram_rotate 0,0,1,0.5 -bc_clamp_ram_center 3,0.5
  # Here the clamp's false strain in the stiff part holds more energy than the rubber.
  fails_once elasticity "$1" "'platen' turns by about .* too far" "${mixed[@]}" -material_platen_E 1e5 \
    -bc_clamp_ram_rotate 0,0,1,0.05 -bc_clamp_ram_center 3,0.5
  fails_once elasticity "$1" 'too far for the linear model' "${layers[@]}" -E 1 -nu 0 -bc_clamp ram -bc_clamp_ram_rotate 0,0,1,pi/2
}

test_untested_solver() {
  local pulled=("${layers[@]}" -E 1 -nu 0.3 -bc_clamp "base,ram" -bc_clamp_ram_translate "0.3,0")
  fails_once elasticity "$1" 'ksponly\) left the equations out of balance' "${pulled[@]}" -model neo-hookean -snes_type ksponly
  fails_once elasticity "$1" 'stopped untested' "${pulled[@]}" -ksp_type preonly
  app elasticity "$1" "${pulled[@]}" -ksp_type preonly -pc_type lu -expect_ksp_iterations 1
  # An absolute tolerance may stop the solver, but not the run.
  app poisson "$1" -options_file "$here/outcomes/base.yaml" -ksp_atol 1e3
}

test_meaningless() {
  local solid=(-dm_plex_dim 2 -E 1 -nu 0.3 -bc_clamp 4) rollers=(-bc_slip 1 -bc_slip_1_components 1)
  fails_once elasticity "$1" "load on '4' cannot act" "${solid[@]}" -bc_traction 4 -bc_traction_4 1,0
  fails_once elasticity "$1" "load on '1' cannot act" "${solid[@]}" "${rollers[@]}" -bc_traction 1 -bc_traction_1 0,1
  fails_once elasticity "$1" "load on '1' cannot act" "${solid[@]}" "${rollers[@]}" -bc_pressure 1 -bc_pressure_1 1
  app elasticity "$1" "${solid[@]}" "${rollers[@]}" -bc_traction 1 -bc_traction_1 1,0 -expect_reactions_4_0 -1,1e-8
  fails_once elasticity "$1" "motion of '4' cannot act" "${solid[@]}" -bc_slip 4 -bc_slip_4_components 0 -bc_slip_4_translate 1
  fails_once elasticity "$1" 'center of a turn' "${solid[@]}" -bc_clamp_4_center 0,0
  fails_once poisson "$1" "value on '2' cannot act" -dm_plex_dim 2 -bc_dirichlet 2,boundary -bc_dirichlet_2 1
  fails_once poisson "$1" "'boundary' cannot act: that group has no faces" -dm_plex_dim 2 -dm_plex_box_bd periodic,periodic \
    -reaction 1 -bc_robin boundary -bc_robin_boundary_coefficient 1
  fails_once poisson "$1" 'bc_dirichlet_2: .* has t' -dm_plex_dim 2 -bc_dirichlet 2 -bc_dirichlet_2 'sin(t)'
  fails_once poisson "$1" "'firm' has no conductivity" "${layers[@]}" -material soft,firm,platen -material_soft_conductivity 2 \
    -material_platen_conductivity 2 -material_firm_source 1 -bc_dirichlet base
  fails_once poisson "$1" 'must sum to zero' -dm_plex_dim 2 -dm_plex_box_faces 32,2 -source 'if(x < 0.3, 1.2/0.3, -1/0.7)'
}

# layered COUNT: a case of that many layers in series, each of two cells, whose conductivities are 1 and 2 in turn.
layered() {
  awk -v n="$1" 'BEGIN {
    print "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n" n
    for (i = 1; i <= n; i++) print 2, i, "\"m" i "\""
    print "$EndPhysicalNames\n$Nodes\n" 3 * (n + 1)
    for (i = 0; i < 3 * (n + 1); i++) print i + 1, int(i / 3), i % 3 / 2, 0
    print "$EndNodes\n$Elements\n" 2 * n + 4
    for (i = 0; i < 2 * n; i++) { a = 3 * int(i / 2) + i % 2 + 1; print i + 1, 3, 2, int(i / 2) + 1, 1, a, a + 3, a + 4, a + 1 }
    for (i = 0; i < 4; i++) { a = 3 * n * int(i / 2) + i % 2 + 1; print 2 * n + i + 1, 1, 2, int(i / 2) + 1, 1, a, a + 1 }
    print "$EndElements" }' >layers.msh
  printf 'dm_plex_filename: layers.msh\nbc_dirichlet: {1: 0, 2: 1}\nexpect_energy: [1 / (0.75 * %s), 1e-7]\nmaterial:\n' "$1"
  seq "$1" | awk '{ print "  m" $1 ": {conductivity: " 1 + $1 % 2 "}" }'
}

test_many_materials() {
  local count seconds=()
  for count in 2 200 2000; do
    layered $count >case.yaml
    app poisson 1 -options_file case.yaml -report report.json >/dev/null
    seconds+=("$(reported total)")
  done
  echo "200 materials take ${seconds[1]} s, and 2000 take ${seconds[2]} s."
  awk -v few="${seconds[1]}" -v many="${seconds[2]}" 'BEGIN { exit !(many <= 12 * few) }'
}
