module rresnet

go 1.26.0

require repro v0.0.0

replace repro => ../..
