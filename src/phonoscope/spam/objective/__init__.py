"""The loss of the learned method, which `fit`, the recipes and a stock `Trainer` all use."""
