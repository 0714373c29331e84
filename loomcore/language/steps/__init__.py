"""The step encoders: the default encoders, adapted to tell events apart, not topics.

Each file holds what one adds to the public weights, and no text.

`difference.safetensors` is for English. It was fitted on DeScript (Wanzare, Zarcone, Thater and
Pinkal, 2016), most of it model-labelled, on the corpus of Li, Lee-Urban, Appling and Riedl (2012),
and on model-written steps. `python -m benchmarks.induction_refit` writes it again.

`multilingual.safetensors` was fitted on most of the same, and on model-written steps in 25 other
languages. `python -m benchmarks.multilingual_refit` writes it again.
"""
