"""Enrols, calibrates and tests methods on datasets, over folds that share no holder."""
