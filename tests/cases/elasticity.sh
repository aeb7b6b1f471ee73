# The tests of sinter-elasticity besides its cases. See run, which defines the variables.
# shellcheck shell=bash disable=SC2154

# Kernels of three components are slow to compile, and waiting ranks spin, so some short cases count as long.
list_elasticity() {
  local name
  for name in "$data"/yaml/elasticity/*.yaml; do
    name=case/${name#"$data"/yaml/}
    case $name in
      */cube_neo_hookean.yaml | */nafems_le1.yaml) printf '%s\n' "$name/1" "$name/3" ;;
      */link.yaml | */hertz.yaml | */ogden.yaml) printf '%s\n' "long/$name/1" "long/$name/3" ;;
      *) printf '%s\n' "$name/1" "long/$name/3" ;;
    esac
  done
  for name in "$data"/yaml/elasticity/long/*.yaml; do printf '%s\n' "long/case/${name#"$data"/yaml/}"/{1,3}; done
  printf '%s\n' {nafems_le1,turned,materials,bad_elasticity}/{1,3} {nafems_le10,squeezed,typed_energy,newton,cutback}/1 series/3 empty_rank/3
  printf '%s\n' long/{nafems_le10,squeezed,tetrahedra,solid_preconditioners}/3 long/{cook_series,typed_speed}/1
}

# solid RANKS CASE OPTION...
solid() {
  app elasticity "$1" -options_file "$data/yaml/elasticity/$2.yaml" -expect_fallbacks 0,0 "${@:3}"
}

# reported KEY: a number of report.json.
reported() {
  sed -nE "s/^ *\"$1\": ([^,]*),?$/\1/p" report.json
}

cube=(-dm_plex_box_faces "2,2,2" -degree 2 -expect_fallbacks "0,0")
rubber=(-model neo-hookean -E 2.8 -nu 0.4)
octant=(-bc_slip "6,3,1" -bc_slip_6_components 0 -bc_slip_3_components 1 -bc_slip_1_components 2)

# The quadratic arcs of these two meshes meet the plane of symmetry at D two degrees askew. In that notch the stress has
# no limit, unlike on the meshes under yaml/. This one is clockwise.
test_nafems_le1() {
  need_meshes
  app elasticity "$1" -dm_plex_filename "$meshes/quad9_nafems_le1.msh" -degree 2 -dm_refine 1 -plane stress -E 210000 -nu 0.3 \
    -bc_slip AB,CD -bc_slip_AB_components 0 -bc_slip_CD_components 1 -bc_pressure BC -bc_pressure_BC -10 \
    -probe D -probe_D 2000,0 -expect_probes_D_stress_1_1 92.7,0.01 \
    -expect_reactions_AB_0 -27500,1e-7 -expect_reactions_CD_1 -32500,1e-7 -expect_fallbacks 0,0
}

# This mesh is too coarse for the stress at D, which yaml/elasticity/nafems_le10.yaml tests. Its line of edges must
# carry the pressure on an area of its volume over its thickness.
test_nafems_le10() {
  need_meshes
  app elasticity "$1" -dm_plex_filename "$meshes/hex20_nafems_le10.msh" -degree 3 -E 210000 -nu 0.3 \
    -bc_slip 1,2,3,midplane -bc_slip_1_components 1 -bc_slip_2_components 0 -bc_slip_3_components 0,1 \
    -bc_slip_midplane_components 2 -bc_pressure upper -bc_pressure_upper 1 \
    -expect_reactions_midplane_2 3.2692129285e9/600,1e-7 -expect_fallbacks 0,0
}

# A pressure that follows the surface leaves the stress -p. For the stretch s = 0.8, p = (1 - s^2 - 12 ln s) / s^3.
test_squeezed() {
  local p='(1 - 0.8^2 - 12*log(0.8)) / 0.8^3'
  app elasticity "$1" "${cube[@]}" "${rubber[@]}" "${octant[@]}" -mesh_distort 0.3 \
    -bc_pressure 5,4,2 -bc_pressure_5 "$p" -bc_pressure_4 "$p" -bc_pressure_2 "$p" -probe corner -probe_corner 1,1,1 \
    -expect_probes_corner_displacement_2 -0.2,1e-8 -expect_probes_corner_stress_0_0 "(-$p),1e-7" \
    -expect_probes_corner_stress_0_1 0,0,1e-7 -expect_reactions_6_0 "0.8^2*$p,1e-8" \
    -expect_strain_energy '1.5*(0.8^2 - 1) - 3*log(0.8) + 18*log(0.8)^2,1e-8'
}

# One clamp carries a body along rigidly, by several times its size, in one step.
test_turned() {
  app elasticity "$1" "${cube[@]}" "${rubber[@]}" -bc_clamp 6 -bc_clamp_6_translate 5,0,-3 -bc_clamp_6_rotate 0,0,2,0.3 \
    -bc_clamp_6_center 0,1,0 -snes_rtol 1e-12 -probe far -probe_far 1,1,1 -expect_cutbacks 0,0 -expect_strain_energy 0,0,1e-14 \
    -expect_probes_far_displacement_0 '4 + cos(0.3),1e-8' -expect_probes_far_displacement_1 'sin(0.3),1e-7'
}

# Two layers with nu = 0 in series, under their weights; a point holds them sideways.
test_materials() {
  app elasticity "$1" -dm_plex_filename "$data/yaml/poisson/wall.msh" -dm_refine 1 -nu 0 -material brick,insulation \
    -material_brick_E 10 -material_insulation_E 2 -forcing_vec 3,0 -material_insulation_forcing_vec 5,0 \
    -bc_slip inside,corner -bc_slip_inside_components 0 -bc_slip_corner_components 1 -probe end,joint \
    -probe_end 0.3,1 -probe_joint 0.2,0.5 -expect_reactions_inside_0 -1.1,1e-8 -expect_probes_joint_stress_0_0 0.5,1e-7 \
    -expect_probes_end_displacement_0 '(0.5*0.2 + 3*0.2^2/2)/10 + 5*0.1^2/2/2,1e-8'
}

# Two cells, with every kind of support and load.
test_empty_rank() {
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  local options=(-dm_plex_box_faces "2,1,1" "${rubber[@]}" -bc_clamp 6 -bc_clamp_6_rotate "0,0,1,0.2" -bc_slip 5
    -bc_slip_5_components 0 -bc_slip_5_translate 0.2 -bc_pressure 2 -bc_pressure_2 0.1 -forcing_vec "0,0.1,0"
    -probe a -probe_a "1,1,1" -pc_type lu -output u.vtkhdf)
  app elasticity 1 "${options[@]}" -report report.json
  app elasticity "$1" "${options[@]}" -expect_strain_energy "$(reported strain_energy),1e-9" \
    -expect_probes_a_von_mises "$(reported von_mises),1e-8"
}

test_typed_energy() {
  solid "$1" cube_neo_hookean -report report.json
  solid "$1" cube_energy -expect_strain_energy "$(reported strain_energy),1e-9"
  app elasticity "$1" "${cube[@]}" -energy 'mu/2*(I1 - 3) - mu*log(J) + lambda/2*log(J)^2' -parameters_mu 2 \
    -parameters_lambda 2 -bc_clamp 6 -bc_traction 5 -bc_traction_5 0.1,0.2,0 -expect_compilations 0,0
}

# With a following pressure, whose Jacobian is not symmetric. Once the residual r is under a hundredth of the first, the
# next is under 100 r^2, until rounding.
test_newton() {
  app elasticity "$1" "${cube[@]}" "${rubber[@]}" -bc_clamp 6 -bc_pressure 2 -bc_pressure_2 0.3 -ksp_rtol 1e-13 \
    -snes_rtol 1e-13 -snes_stol 0 -snes_monitor -snes_test_jacobian | tee out
  awk '/SNES Function norm/ { if (!first) first = $5; r = $5 / first
         if (last && last < 0.01 && r > 1e-13) { seen++; if (r > 100 * last^2) bad = 1 }
         last = r }
       /Jfd.*_F\/.*_F = / { tested++; if ($5 + 0 > 1e-6) bad = 1 }
       END { exit bad || seen < 1 || tested < 3 }' out
}

test_cutback() {
  local pull=("${cube[@]}" "${rubber[@]}" -bc_clamp 6 -bc_traction 5 -bc_traction_5 "0,0,-3" -report report.json)
  app elasticity "$1" "${pull[@]}" -num_steps 20 -expect_cutbacks 0,0
  app elasticity "$1" "${pull[@]}" -expect_strain_energy "$(reported strain_energy),1e-8" -expect_reactions_6_2 3,1e-8
  [ "$(reported cutbacks)" -gt 0 ]
  # No volume is left at two thirds of this load.
  if app elasticity "$1" "${cube[@]}" "${rubber[@]}" -bc_slip 6,3,1,5 "${octant[@]:2}" -bc_slip_5_components 0 \
    -bc_slip_5_translate -1.5 -max_cutbacks 2 -report report.json >out; then return 1; fi
  grep 'inverted.*halving' out
  awk -v load="$(reported load)" 'BEGIN { exit !(load > 0 && load < 2 / 3) }'
}

test_series() {
  app elasticity "$1" "${cube[@]}" "${rubber[@]}" -bc_clamp boundary -bc_clamp_boundary_translate '0.2*x + 0.4*y,0,0' \
    -mesh_distort 0.3 -num_steps 2 -output u.vtu
  ls u.vtu u_0000.vtu u_0001.vtu
  grep '"u_0000.vtu", "time": 0.5' u.vtu.series
  local python=${SINTER_TEST_PYTHON:-python3}
  "$python" -c 'import vtkmodules.vtkIOXML' 2>/dev/null || skip "Python's vtk is absent; set SINTER_TEST_PYTHON"
  "$python" "$here/solid_output.py" u.vtu.series
}

unsolved() { fails_once elasticity "$@"; }

test_bad_elasticity() {
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  local box=(-dm_plex_box_faces "2,2,2" -degree 1) steel=(-E 1 -nu 0.3) wall=$data/yaml/poisson/wall.msh
  local held=("${box[@]}" -bc_clamp 6)
  unsolved "$1" 'not held: it can move along x, move along y, move along z, turn about x' "${box[@]}" "${steel[@]}"
  unsolved "$1" 'not held: it can move along y, move along z, turn about x\.' "${box[@]}" "${steel[@]}" -bc_slip 6 -bc_slip_6_components 0
  unsolved "$1" 'not held: it can turn about z\.' -dm_plex_filename "$wall" "${steel[@]}" -bc_clamp corner
  # A periodic body cannot turn.
  unsolved "$1" 'not held: it can move along x, move along y\.' -dm_plex_dim 2 -dm_plex_box_bd periodic,none "${steel[@]}"
  two_parts >apart.msh
  unsolved "$1" 'of its 2 separate parts, the one at \([56], ' -dm_plex_filename apart.msh "${steel[@]}" -bc_clamp 1
  unsolved "$1" "nu: Poisson's ratio must be" "${held[@]}" -E 1 -nu 0.5
  unsolved "$1" 'mooney-rivlin needs -mu_2' "${held[@]}" -model mooney-rivlin -mu_1 1 -nu 0.3
  unsolved "$1" 'needs -material_insulation_E or -E' -dm_plex_filename "$wall" -nu 0 -material brick,insulation -material_brick_E 1
  unsolved "$1" "unknown name 'K'" "${held[@]}" -model energy -energy 'mu*(I1 - 3) + K*log(J)^2' -parameters_mu 1
  [ "$1" = 1 ] || return 0
  unsolved "$1" 'linear needs -E' -dm_plex_filename "$wall" -nu 0 -material brick -material_brick_E 1
  unsolved "$1" 'does not resist a change of volume' "${held[@]}" -energy 'I1*J^(-2/3) - 3'
  unsolved "$1" 'does not resist shear' "${held[@]}" -energy 'log(J)^2'
  unsolved "$1" 'not finite' "${held[@]}" -energy 'I1 + log(J - 1)'
  unsolved "$1" 'cannot be the names' "${held[@]}" -energy 'I1' -parameters_J 2
  unsolved "$1" 'plane stress is for the linear model' -dm_plex_dim 2 -plane stress "${rubber[@]}"
  unsolved "$1" 'plane: the mesh has three' "${held[@]}" "${steel[@]}" -plane stress
  unsolved "$1" 'bc_traction_5: expected 3 values, not 2' "${held[@]}" "${steel[@]}" -bc_traction 5 -bc_traction_5 1,2
  unsolved "$1" "'5' needs a value" "${held[@]}" "${steel[@]}" -bc_pressure 5
  unsolved "$1" "bc_pressure_5: the formula 'sqrt\(y - 2\)' is NaN" "${held[@]}" "${steel[@]}" -bc_pressure 5 -bc_pressure_5 'sqrt(y - 2)'
  unsolved "$1" 'needs -bc_slip_5_components' "${held[@]}" "${steel[@]}" -bc_slip 5
  unsolved "$1" 'axis has no length' "${held[@]}" "${steel[@]}" -bc_clamp_6_rotate 0,0,0,1
  unsolved "$1" 'probe_a: that point is outside' "${held[@]}" "${steel[@]}" -probe a -probe_a 1.1,0,0
}

test_cook_series() {
  local answers=(14.30 14.65 14.71 14.73 14.74) i
  for i in "${!answers[@]}"; do
    solid "$1" cook_neo_hookean -dm_refine $((i + 1)) -expect_probes_tip_displacement_1 "${answers[i]},0,0.005"
  done
}

# The stretch 1.5 with the sides held, for which P = 1.5 - (1 - 4 ln 1.5) / 1.5.
test_tetrahedra() {
  app elasticity "$1" -dm_plex_filename "$here/tetrahedra.msh" "${rubber[@]}" -expect_cells 24,0 -bc_slip 6,3,1,4,2 "${octant[@]:2}" \
    -bc_slip_4_components 1 -bc_slip_2_components 2 -bc_traction 5 -bc_traction_5 '1.5 - (1 - 4*log(1.5))/1.5,0,0' \
    -probe a -probe_a 0.6,0.3,1 -expect_probes_a_displacement_0 0.3,1e-8 -expect_probes_a_stress_1_1 '4*log(1.5)/1.5,1e-7'
}

test_solid_preconditioners() {
  local type
  for type in jacobi pbjacobi gamg lu; do solid "$1" cube_neo_hookean -pc_type "$type"; done
}

# The seconds of 500 applies of the Jacobian, by -log_view: the least of three runs of each material, in turns.
test_typed_speed() {
  local options=(-degree "${SINTER_TEST_DEGREE:-2}" -bc_clamp 6 -forcing_vec "0,0,-1e-3"
    -snes_type ksponly -snes_rtol 0.9 -pc_type none -ksp_max_it 500 -ksp_convergence_test skip -log_view) model material
  case $backend in
    /gpu/cuda* | /gpu/hip*) options+=(-dm_plex_box_faces "36,36,36" -log_view_gpu_time) ;;
    *) options+=(-dm_plex_box_faces "12,12,12") ;;
  esac
  for model in neo-hookean energy neo-hookean energy neo-hookean energy; do
    material=("${rubber[@]}")
    [ $model != energy ] || material=(-energy 'mu/2*(I1 - 3) - mu*log(J) + lambda/2*log(J)^2' -parameters_mu 1 -parameters_lambda 4)
    # The solve is cut short, and only a run that passes prints its log.
    app elasticity "$1" "${options[@]}" "${material[@]}" | awk -v model="$model" '$1 == "MatMult" { print model, $4 }'
  done | awk '!($1 in least) || $2 + 0 < least[$1] { least[$1] = $2 + 0 }
    END { ratio = least["energy"] / least["neo-hookean"]
          printf "built in %.4g s, typed %.4g s, ratio %.3f\n", least["neo-hookean"], least["energy"], ratio
          exit !(NR == 6 && ratio <= 1.2) }'
}
