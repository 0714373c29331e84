from loomcore.sidebar import page_entry

PREDICT = [
    page_entry("Predict", "online_prediction", "predict", "prediction.view_trainedpredictor"),
    page_entry("Models", "model_training", "predictors", "prediction.view_trainedpredictor"),
    page_entry("Drafts", "edit_note", "drafts", "prediction.view_storeddraft"),
]
