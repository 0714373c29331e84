"""The step encoder: the default encoder's first layers, adapted to tell events apart, not topics.

`difference.safetensors` holds what it adds to the public weights, and no text. It was fitted on
DeScript (Wanzare, Zarcone, Thater and Pinkal, 2016), most of it model-labelled, on the corpus of
Li, Lee-Urban, Appling and Riedl (2012), and on model-written steps.
`python -m benchmarks.induction_refit` writes it again.
"""
