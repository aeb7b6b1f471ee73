# The tests of sinter-poisson besides its cases. See run, which defines the variables.
# shellcheck shell=bash disable=SC2154

# Unknowns, volume, energy and its tolerance, for -div grad u = 1 with u = 0 on the boundary, from independent solvers.
declare -A answers=(
  [hex_sphere_cut]="14459 3.5085096111 0.15124998702 1e-7"
  [hex_truncated_cube]="1869 0.875 0.012351223282 1e-7"
  [hex27_cylinder]="511 129.14970436 72.765997705 1e-7"
  [hex20_nafems_le10]="231 3.2692129285e9 6.6240276553e13 1e-7"
  [hex_periodic_grating]="13440 32 170.66666666666667 1e-7"
  [tet_nested_cubes]="559 1 0.019975498818 1e-7"
  [tet10_cylinder]="259 129.23022479 71.867 1e-4"
  [quad_ring]="3518 2.3561539129 0.049509501832 1e-7"
  [quad_strip_crlf]="679 0.1 7.8079330001e-5 1e-7"
  [quad9_nafems_le1]="77 5.4486866327e6 7.8861513051e11 1e-7"
)

list_poisson() {
  local name
  for name in "${!answers[@]}"; do printf 'shared_mesh/%s/%s\n' "$name" 1 "$name" 2 "$name" 3; done | sort
  printf '%s\n' shared_refined shared_refused bad_input/1 bad_input/2 second_run first_run long/long_formula preconditioners/1 preconditioners/2 output
}

need_meshes() {
  [ -d "$meshes" ] || skip "the folder of other projects' meshes is absent"
}

test_shared_mesh() {
  need_meshes
  read -r dofs volume energy tolerance <<<"${answers[$1]}"
  # Multigrid compiles more kernels for each kind of geometry, so only straight hexahedra and quadrilaterals use it.
  local type=jacobi
  [[ $1 != hex_* && $1 != quad_* ]] || type=pmg
  app poisson "$2" -dm_plex_filename "$meshes/$1.msh" -pc_type "$type" -degree 2 -q_extra 1 -source 1 -bc_dirichlet boundary \
    -expect_dofs "$dofs,0" -expect_volume "$volume,1e-9" -expect_energy "$energy,$tolerance" -expect_fallbacks 0,0
}

# Refinement changes neither a curved mesh's volume nor a periodic mesh's seam.
test_shared_refined() {
  need_meshes
  local name
  for name in hex27_cylinder tet10_cylinder quad9_nafems_le1; do
    read -r _ volume _ <<<"${answers[$name]}"
    app poisson 2 -dm_plex_filename "$meshes/$name.msh" -dm_refine 1 -degree 2 -q_extra 1 -source 1 \
      -bc_dirichlet boundary -pc_type jacobi -expect_volume "$volume,1e-9"
  done
  app poisson 2 -dm_plex_filename "$meshes/tri_periodic_square.msh" -dm_refine 1 -degree 2 -reaction 1 -source 1 -exact 1 \
    -pc_type jacobi -expect_dofs 1440,0 -expect_volume 100,1e-9 -expect_max_l2_error 1e-7
  app poisson 2 -dm_plex_filename "$meshes/mixed_hex_tet_pyramid.msh" -dm_refine 1 -degree 1 -pc_type jacobi \
    -bc_dirichlet boundary -bc_dirichlet_boundary 'x+2*y-2*z' -expect_volume 0.004,1e-9 -expect_energy 0.036,1e-8
}

refused() { fails_once poisson "$@"; }

test_shared_refused() {
  need_meshes
  refused 2 'singular.*sum to 100' -dm_plex_filename "$meshes/tri_periodic_square.msh" -degree 2 -source 1
  refused 2 'singular.*sum to 100' -dm_plex_filename "$meshes/tri_periodic_square.msh" -degree 2 -source 1 -bc_dirichlet boundary
  head -c 20000 "$meshes/hex_sphere_cut.msh" >cut.msh
  refused 2 'cut.msh: cannot read' -dm_plex_filename cut.msh
}

test_bad_input() {
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  local wall=$data/yaml/poisson/wall.msh square=(-dm_plex_dim 2 -bc_dirichlet boundary)
  refused "$1" "no group 'insde'.*Did you mean 'inside'.*outside" -dm_plex_filename "$wall" -bc_dirichlet insde
  printf 'dm_plex_dim: 2\nbc_dirichlet:\n  top: 1\n' >case.yaml
  refused "$1" "case.yaml:[23]: -bc_dirichlet: the mesh has no group 'top'" -options_file case.yaml
  refused "$1" "no group 'inside' of cells. That is a group of faces" -dm_plex_filename "$wall" -material inside
  refused "$1" 'absent.msh' -dm_plex_filename absent.msh
  : >empty.msh
  refused "$1" 'empty' -dm_plex_filename empty.msh
  head -n 30 "$wall" >cut.msh
  refused "$1" 'cut.msh: cannot read' -dm_plex_filename cut.msh
  sed 's/^0.3 1 0$/0.1 1 0/' "$wall" >twisted.msh
  refused "$1" 'element 5, near \(0.2, 0.5\), is tangled.*changes sign' -dm_plex_filename twisted.msh
  sed 's/^0.3 \([01]\) 0$/0.1 \1 0/' "$wall" >folded.msh
  refused "$1" 'element 4.*overlaps element 5' -dm_plex_filename folded.msh

  refused "$1" "source.*'sqrt\(x-0.9\)'.*NaN" "${square[@]}" -source 'sqrt(x-0.9)'
  refused "$1" "'log\(0.9-x\)' gives NaN" "${square[@]}" -bc_dirichlet_boundary 'log(0.9-x)'
  refused "$1" 'exact.*NaN' "${square[@]}" -exact 'sqrt(x-2)'
  refused "$1" "conductivity.*'0.9-y' is not positive" "${square[@]}" -conductivity 0.9-y
  refused "$1" 'material_brick_conductivity.*not positive' -options_file "${wall%msh}yaml" -material brick,insulation,wall -material_brick_conductivity 0
  refused "$1" 'singular.*sum to 1$' -dm_plex_dim 2 -source 1
  refused "$1" 'from 1 to 8' "${square[@]}" -dm_plex_simplex -degree 9
  refused "$1" 'dm_refine 30 would put' "${square[@]}" -dm_refine 30
  refused "$1" 'has 2 numbers' -dm_plex_box_faces 3,3
  refused "$1" 'must end in .vtkhdf or .vtu' "${square[@]}" -output u.png
}

test_second_run() {
  [ "$backend" != /cpu/self/ref ] || skip "the reference backend compiles nothing"
  export SINTER_CACHE_DIR=$PWD/cache
  local options=(-dm_plex_dim 1 -degree 1 -source 1 -bc_dirichlet boundary -report report.json)
  app poisson 2 "${options[@]}" -conductivity 2
  # Each kernel is compiled once, not once a rank.
  grep "\"compilations\": $(find cache -type f | wc -l)," report.json
  app poisson 2 "${options[@]}" -conductivity 3 -expect_compilations 0,0
}

test_preconditioners() {
  local type
  for type in pmg none jacobi pbjacobi gamg lu cholesky ilu icc bjacobi; do
    app poisson "$1" -options_file "$data/yaml/poisson/wall.yaml" -dm_refine 3 -pc_type "$type"
  done
}

test_output() {
  local python=${SINTER_TEST_PYTHON:-python3} shape name u='x^2*y + y*z^2 + x^3'
  "$python" -c 'import vtkmodules.vtkIOHDF' 2>/dev/null || skip "Python's vtk is absent; set SINTER_TEST_PYTHON"
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  for shape in "1 0 3 5" "2 0 2,3 4" "2 1 2,2 7" "3 0 2,1,2 4" "3 1 2,1,1 5" "3 1 1,1,1 8"; do
    read -r dim simplex faces degree <<<"$shape"
    for name in u.vtu u.vtkhdf; do
      app poisson 2 -dm_plex_dim "$dim" -dm_plex_simplex "$simplex" -dm_plex_box_faces "$faces" -degree "$degree" \
        -source "(-6*x - 2*y*($dim > 1) - 2*y*($dim > 2))" -bc_dirichlet boundary -bc_dirichlet_boundary "$u" -pc_type lu -output "$name"
      "$python" "$here/probe_output.py" "$name" "$dim"
    done
  done
}

# The compiler's time is apart from the solve's, and a terminal shows its progress.
test_first_run() {
  command -v script >/dev/null || skip "there is no program to stand for a terminal"
  export SINTER_CACHE_DIR=$PWD/cache
  local words=("$bin/sinter-poisson" -ceed "$backend" -dm_plex_dim 1 -degree 1 -source 1 -bc_dirichlet boundary -report r.json)
  script -qec "$(printf '%q ' "${words[@]}")" /dev/null >terminal </dev/null
  grep -q 'compiling kernels' terminal
  awk -F '[:,]' '/"(setup|solve|compile|total)"/ { gsub(/[" ]/, "", $1); t[$1] = $2 }
    END { exit !(t["compile"] > 0 && t["setup"] + t["solve"] + t["compile"] <= t["total"]) }' r.json
  rm -r cache
  "${words[@]}" >out 2>err
  [ ! -s err ] || [ "$backend" != /cpu/self ]
  "${words[@]}" -expect_seconds_compile 0,0
}

# The sum of sin(k x) for k from 1 to n is sin(n x / 2) sin((n + 1) x / 2) / sin(x / 2). Its 4,000 bytes are a table.
test_long_formula() {
  local n=370 sum
  sum=$(printf '+sin(%d*x)' $(seq $n))
  app poisson 1 -dm_plex_dim 1 -dm_plex_box_faces 200 -dm_plex_box_lower 1 -dm_plex_box_upper 2 -degree 8 -conductivity 1e-30 \
    -reaction 1 -source "0$sum" -exact "sin($n*x/2)*sin(($n+1)*x/2)/sin(x/2)" -expect_max_l2_error 1e-7 \
    -expect_max_seconds_compile 15
}
