"""The shipped models, one folder each; installed as `hearthwatch_models`."""
