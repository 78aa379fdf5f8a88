// Package nn builds networks from layers, trains them, and saves them.
//
// A [Network] is a list of layers with the settings of its training. It is also the model that
// experiment files call `type: network`. Its way from options to predictions is this:
//
//  1. Each [Layer] records its forward pass with the primitives of package graph, and asks its [Scope]
//     for weights. No layer has backward code. Recording needs no data, so sizes that do not fit are
//     found before any training, and [Network.Summarize] can list them.
//  2. Layers hand each other a [Value], such as subspaces. A value may hold steps that are still
//     pending, and its reader says how much of them it needs. That is how the layers of a GrNet fold
//     into one product and one QR. Packages grassmann and spd have these values and their layers.
//  3. A [Trainer] replays the graph for each batch, and moves each weight on its [Manifold].
//  4. The result is a [Trained] network, which predicts, embeds, matches and saves.
//
// To add a layer, write a struct of options with a Build method, [Register] it, and check it with
// package nntest.
package nn
