// A processor's cooler, in metres: an aluminium extrusion with swept fins around a copper slug.
//   gmsh -3 heat_sink.geo
fins = 28;
slug = 0.014;      // radii
hub = 0.021;
tip = 0.045;
height = 0.024;
pedestal = 0.003;  // how far the slug stands out under the fins
chip = 0.006;      // half the chip's side
root_width = 0.0022;
tip_width = 0.0012;
sweep = 0.4;       // the angle from a fin's root to its tip
steps = 6;         // cells along a fin

centre = newp; Point(centre) = {0, 0, 0};
For i In {0:3}
  a = Pi/4 + i*Pi/2;
  corner[i] = newp; Point(corner[i]) = {Sqrt(2)*chip*Cos(a), Sqrt(2)*chip*Sin(a), 0};
  rim[i] = newp; Point(rim[i]) = {slug*Cos(a), slug*Sin(a), 0};
EndFor
For i In {0:3}
  side[i] = newl; Line(side[i]) = {corner[i], corner[(i + 1)%4]};
  arc[i] = newl; Circle(arc[i]) = {rim[i], centre, rim[(i + 1)%4]};
EndFor
Transfinite Curve{side[]} = 5;
Transfinite Curve{arc[]} = 11;

// Each fin has two flanks of three points, and is one cell thick.
For i In {0:fins - 1}
  For flank In {0:1}
    For k In {0:2}
      r = hub + (tip - hub)*k/2;
      a = 2*Pi*i/fins + sweep*(k/2)^1.6 + (flank - 0.5)*(root_width + (tip_width - root_width)*k/2)/r;
      p[k] = newp; Point(p[k]) = {r*Cos(a), r*Sin(a), 0};
    EndFor
    edge[flank] = newl; Spline(edge[flank]) = {p[]};
    foot[2*i + flank] = p[0];
    head[flank] = p[2];
  EndFor
  root[i] = newl; Line(root[i]) = {foot[2*i], foot[2*i + 1]};
  end = newl; Line(end) = {head[0], head[1]};
  Transfinite Curve{edge[]} = steps + 1;
  Transfinite Curve{root[i], end} = 2;
  loop = newll; Curve Loop(loop) = {edge[0], end, -edge[1], -root[i]};
  fin[i] = news; Plane Surface(fin[i]) = {loop};
  Transfinite Surface{fin[i]};
EndFor
For i In {0:fins - 1}
  gap = newl; Line(gap) = {foot[2*i + 1], foot[(2*i + 2)%(2*fins)]};
  Transfinite Curve{gap} = 2;
  outline[] += {root[i], gap};
EndFor

chip_loop = newll; Curve Loop(chip_loop) = {side[]};
slug_loop = newll; Curve Loop(slug_loop) = {arc[]};
hub_loop = newll; Curve Loop(hub_loop) = {outline[]};
over_chip = news; Plane Surface(over_chip) = {chip_loop};
around_chip = news; Plane Surface(around_chip) = {slug_loop, chip_loop};
ring = news; Plane Surface(ring) = {hub_loop, slug_loop};
Recombine Surface{:};

// An extrusion gives its far face first and its volume second.
metal[] = {ring, fin[]};
For i In {0:fins}
  made[] = Extrude {0, 0, height} {Surface{metal[i]}; Layers{{1, 1, 1, 1}, {0.15, 0.37, 0.66, 1}}; Recombine;};
  aluminium[] += made[1];
EndFor
core[] = {over_chip, around_chip};
For i In {0:1}
  made[] = Extrude {0, 0, height} {Surface{core[i]}; Layers{{1, 1, 1, 1}, {0.15, 0.37, 0.66, 1}}; Recombine;};
  copper[] += made[1];
  made[] = Extrude {0, 0, -pedestal} {Surface{core[i]}; Layers{1}; Recombine;};
  copper[] += made[1];
  underside[i] = made[0];
EndFor

air[] = Abs(CombinedBoundary{Volume{aluminium[], copper[]};});
air[] -= {underside[0], ring};
Physical Volume("aluminium", 1) = {aluminium[]};
Physical Volume("copper", 2) = {copper[]};
Physical Surface("chip", 3) = {underside[0]};
Physical Surface("air", 4) = {air[]};
Physical Surface("mount", 5) = {ring};  // where the bracket bears on the hub

Mesh.Smoothing = 10;
Mesh.MshFileVersion = 2.2;
