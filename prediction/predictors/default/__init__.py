"""The default model: a network, similar stories and counts, weighed by a learnt combiner."""
