// The section of half of Simo's bar, whose radius is 1.8% less at the middle, in 5 by 20 cells that are shorter there.
//   gmsh -2 necking_bar.geo
rows = 20;
For i In {0:rows}
  t = i / rows;
  s = t / 4 + 3 * t^3 / 4;
  Point(100 + i) = {0, 26.667 * s, 0};
  Point(200 + i) = {6.413 * (0.982 + 0.018 * s), 26.667 * s, 0};
  Line(300 + i) = {100 + i, 200 + i};
  If (i > 0)
    Line(100 + i) = {99 + i, 100 + i};
    Line(200 + i) = {199 + i, 200 + i};
    Curve Loop(i) = {299 + i, 200 + i, -(300 + i), -(100 + i)};
    Plane Surface(i) = {i};
  EndIf
EndFor
Transfinite Curve{:} = 2;
Transfinite Curve{300:300 + rows} = 6;
Transfinite Surface{:};
Recombine Surface{:};

Physical Surface("bar") = {1:rows};
Physical Curve("middle") = {300};
Physical Curve("end") = {300 + rows};
Physical Curve("axis") = {101:100 + rows};
